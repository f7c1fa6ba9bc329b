import type { Terminal as Xterm } from '@xterm/headless';

const CSI = '\x1b[';
const ALTERNATE_SCREENS = [47, 1047, 1049];
// Line wrap and the visible cursor. Every other private mode starts off.
const ON_BY_DEFAULT = [7, 25];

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
  }

  /** Puts a terminal that saw the program's output back as it was. */
  undo(): string {
    const pop = (stack: number[]): string => (stack.length > 0 ? `${CSI}<${stack.length}u` : '');
    const alternate = this.#xterm.buffer.active.type === 'alternate';
    return [
      this.#scrollRegion ? `\x1b7${CSI}r\x1b8` : '',
      alternate ? pop(this.#kitty.alternate) : '',
      ...[...this.#changed].map((mode) => `${CSI}?${mode}${ON_BY_DEFAULT.includes(mode) ? 'h' : 'l'}`),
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
      ...[...this.#changed]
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
}
