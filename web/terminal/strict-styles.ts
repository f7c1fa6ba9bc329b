// xterm.js writes <style> elements and style attributes, which the page's content security policy refuses. The
// elements that it makes here do the same through the CSS object model, which only scripts can reach. Its option
// `documentOverride` would miss the scrollbar's style. Preact does not call createElement.

class AdoptedStyle extends HTMLElement {
  readonly #sheet = new CSSStyleSheet();

  override set textContent(css: string) {
    this.#sheet.replaceSync(css);
  }

  connectedCallback(): void {
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, this.#sheet];
  }

  disconnectedCallback(): void {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet);
  }
}
customElements.define('adopted-style', AdoptedStyle);

const createPlain = document.createElement.bind(document);
document.createElement = (tag: string) =>
  tag === 'style' ? new AdoptedStyle() : Object.assign(createPlain(tag), { setAttribute });

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
