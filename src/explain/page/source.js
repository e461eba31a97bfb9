// The source panel: coloured text, and the current line.
/* global showControls */
/* exported SourceView, make, byId */

/** Only this many lines around the current one are in the page at a time. */
const WINDOW = 400;
const MAX_COLORED_LINE_LENGTH = 2000;
const KEYWORDS = 'async await break case catch class const continue default delete do else export extends false finally for from ' +
  'function if import in instanceof let new null of return static super switch this throw true try typeof undefined using var void while yield';
const TOKEN = new RegExp([
  /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))/.source,
  /(?<string>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`)/.source,
  `(?<keyword>(?<![.\\w$])(?:${KEYWORDS.replaceAll(' ', '|')})(?![\\w$]))`,
  /(?<number>\b\d[\w.]*)/.source,
  /(?<call>[\w$]+(?=\())|[\w$]+/.source,
].join('|'), 'g');

/**
 * Text goes into the page only through here, and so only as text.
 * @param {string} tag @param {string} className @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

class SourceView {
  /** @param {Trace['sources']} sources */
  constructor(sources) {
    this.sources = sources.map(({ name, text }) => ({ name, lines: text.replace(/\r?\n$/, '').split(/\r\n|[\n\r\u2028\u2029]/) }));
    this.element = byId('source');
    this.shown = -1;
    this.firstLine = 1;
    this.draw(0, 1);
  }

  /** @param {At} at */
  show(at) {
    this.element.querySelector('.current')?.classList.remove('current');
    if (!at) return;
    const [source, line] = at;
    if (source !== this.shown || line < this.firstLine || line >= this.firstLine + WINDOW) this.draw(source, Math.max(1, line - WINDOW / 2));
    const row = this.element.children[line - this.firstLine];
    if (!(row instanceof HTMLElement)) return;
    row.classList.add('current');
    const { scrollTop, clientHeight } = this.element;
    if (row.offsetTop < scrollTop || row.offsetTop + row.offsetHeight > scrollTop + clientHeight) this.element.scrollTop = row.offsetTop - clientHeight / 3;
  }

  /** @param {number} source @param {number} firstLine */
  draw(source, firstLine) {
    Object.assign(this, { shown: source, firstLine });
    const { name, lines } = this.sources[source];
    byId('file').textContent = name;
    this.element.replaceChildren(...lines.slice(firstLine - 1, firstLine - 1 + WINDOW).map((text, index) => {
      const row = make('div', 'line', make('span', '', ...colorize(showControls(text))));
      row.dataset.line = String(firstLine + index);
      return row;
    }));
  }
}

/** @param {string} text One line. */
function colorize(text) {
  if (text.length > MAX_COLORED_LINE_LENGTH) return [text];
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.entries(match.groups ?? {}).find(([, token]) => token !== undefined)?.[0];
    if (!kind) continue;
    pieces.push(text.slice(end, match.index), make('span', kind, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}
