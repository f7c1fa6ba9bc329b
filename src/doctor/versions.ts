/** The first version in a text, such as `codex-cli 0.177.3` or `>=20.19`. */
export function versionIn(text: string): string | undefined {
  return /\d{1,9}\.\d{1,9}(\.\d{1,9})?/.exec(text)?.[0];
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
