/**
 * xterm.js writes <style> elements and style attributes, which the page's content security policy refuses. It takes a
 * document of our choosing, and this one does the same through the CSS object model, which only scripts can reach.
 */
export const strictDocument: Document = new Proxy(document, {
  get(target, name) {
    if (name === 'createElement') return createElement;
    const value = Reflect.get(target, name);
    return typeof value === 'function' ? value.bind(target) : value;
  },
});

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

function createElement(tag: string): HTMLElement {
  if (tag === 'style') return new AdoptedStyle();
  return Object.assign(document.createElement(tag), { setAttribute });
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
