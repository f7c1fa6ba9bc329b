// Controls but the tab and the line feed, blanks that are no space to a shell, and what has no width or turns text.
export const HIDDEN = /(?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** For a text that a person approves: what could hide or reorder a part of it is spelled out. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (char) => {
    const hex = (char.codePointAt(0) ?? 0).toString(16);
    return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, '0')}`;
  });
}
