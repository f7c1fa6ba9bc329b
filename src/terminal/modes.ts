import type { Terminal as Xterm } from '@xterm/headless';

const CSI = '\x1b[';
const ALTERNATE_SCREENS = [47, 1047, 1049];
// Line wrap and the visible cursor. Every other private mode starts off.
const ON_BY_DEFAULT = [7, 25];
const TAB_STOP = 8;
// The four slots for a character set, and the sets other than ASCII, such as line drawing.
const CHARSET_SLOTS = '()*+-.';
const CHARSETS = '04567=ACEHKQRYZ';
const PLAIN_TEXT = `\x1b(B\x1b)B\x1b*B\x1b+B\x0f${CSI}4;20l`;

type Params = (number | number[])[];

/** The modes that a program has changed, so that a real terminal can be put back, or brought up to date. */
export class Modes {
  readonly #xterm: Xterm;
  readonly #changed = new Set<number>();
  /** The kitty keyboard protocol keeps one stack of flags for each screen. */
  readonly #kitty = { normal: [] as number[], alternate: [] as number[] };
  #otherKeys = 0;
  #cursorStyle = 0;
  #scrollRegion = false;
  /** Characters may be drawn as others, or inserted. */
  #oddText = false;
  #oddTabs = false;

  constructor(xterm: Xterm) {
    this.#xterm = xterm;
    const kitty = (): number[] => this.#kitty[xterm.buffer.active.type];
    this.#watch({ prefix: '?', final: 'h' }, (modes) => this.#set(modes, true));
    this.#watch({ prefix: '?', final: 'l' }, (modes) => this.#set(modes, false));
    this.#watch({ prefix: '>', final: 'u' }, ([flags = 0]) => kitty().push(flags));
    this.#watch({ prefix: '<', final: 'u' }, ([count]) => kitty().splice(-(count || 1)));
    this.#watch({ prefix: '=', final: 'u' }, ([flags = 0]) => kitty().splice(-1, 1, flags));
    this.#watch({ prefix: '>', final: 'm' }, ([resource, level = 0]) => {
      if (resource === 4) this.#otherKeys = level;
    });
    this.#watch({ intermediates: ' ', final: 'q' }, ([style = 0]) => {
      this.#cursorStyle = style;
    });
    this.#watch({ final: 'r' }, ([top = 0, bottom = 0]) => {
      this.#scrollRegion = top > 1 || (bottom > 0 && bottom < xterm.rows);
    });
    this.#watch({ final: 'h' }, () => (this.#oddText = true));
    for (const intermediates of CHARSET_SLOTS)
      for (const final of CHARSETS) this.#watchEscape({ intermediates, final }, () => (this.#oddText = true));
    this.#watch({ final: 'g' }, () => (this.#oddTabs = true));
    this.#watchEscape({ final: 'H' }, () => (this.#oddTabs = true));
    this.#watchEscape({ final: 'c' }, () => {
      this.#changed.clear();
      this.#scrollRegion = this.#oddText = this.#oddTabs = false;
    });
  }

  /** The private modes that are not as a terminal starts. */
  changed(): number[] {
    return [...this.#changed];
  }

  /**
   * Puts back all that decides how text is drawn, but for the private modes to be `kept`. Empty when nothing has
   * changed. The caller draws it on this terminal too, and then places the cursor.
   */
  takeBack(kept: number[]): string {
    const stops = `${CSI}${TAB_STOP}C\x1bH`.repeat((this.#xterm.cols - 1) / TAB_STOP);
    return [
      ...this.changed()
        .filter((mode) => !kept.includes(mode))
        .map(toDefault),
      this.#scrollRegion ? `${CSI}r` : '',
      this.#oddText ? PLAIN_TEXT : '',
      this.#oddTabs ? `\r${CSI}3g${stops}` : '',
    ].join('');
  }

  /** Call it once that has been drawn. */
  takenBack(): void {
    this.#oddText = this.#oddTabs = false;
  }

  /** Puts a terminal that saw the program's output back as it was. */
  undo(): string {
    const pop = (stack: number[]): string => (stack.length > 0 ? `${CSI}<${stack.length}u` : '');
    const alternate = this.#xterm.buffer.active.type === 'alternate';
    return [
      this.#scrollRegion ? `\x1b7${CSI}r\x1b8` : '',
      alternate ? pop(this.#kitty.alternate) : '',
      ...this.changed().map(toDefault),
      this.#oddText ? PLAIN_TEXT : '',
      pop(this.#kitty.normal),
      this.#otherKeys ? `${CSI}>4;0m` : '',
      this.#cursorStyle ? `${CSI}0 q` : '',
      this.#xterm.modes.applicationKeypadMode ? '\x1b>' : '',
      `${CSI}0m`,
    ].join('');
  }

  /** Brings a terminal that already shows the right screen into the program's modes. */
  redo(): string {
    return [
      ...this.changed()
        .filter((mode) => !ALTERNATE_SCREENS.includes(mode))
        .map((mode) => `${CSI}?${mode}${ON_BY_DEFAULT.includes(mode) ? 'l' : 'h'}`),
      ...this.#kitty[this.#xterm.buffer.active.type].map((flags) => `${CSI}>${flags}u`),
      this.#otherKeys ? `${CSI}>4;${this.#otherKeys}m` : '',
      this.#cursorStyle ? `${CSI}${this.#cursorStyle} q` : '',
      this.#xterm.modes.applicationKeypadMode ? '\x1b=' : '',
    ].join('');
  }

  #set(modes: number[], on: boolean): void {
    for (const mode of modes) {
      if (on !== ON_BY_DEFAULT.includes(mode)) this.#changed.add(mode);
      else for (const same of ALTERNATE_SCREENS.includes(mode) ? ALTERNATE_SCREENS : [mode]) this.#changed.delete(same);
    }
  }

  #watch(id: { prefix?: string; intermediates?: string; final: string }, see: (params: number[]) => void): void {
    this.#xterm.parser.registerCsiHandler(id, (params: Params) => {
      see(params.filter((param) => typeof param === 'number'));
      return false;
    });
  }

  #watchEscape(id: { intermediates?: string; final: string }, see: () => void): void {
    this.#xterm.parser.registerEscHandler(id, () => {
      see();
      return false;
    });
  }
}

function toDefault(mode: number): string {
  return `${CSI}?${mode}${ON_BY_DEFAULT.includes(mode) ? 'h' : 'l'}`;
}
