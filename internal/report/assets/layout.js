// Builds a report's sections, and draws its charts for the screen or the printer.

/** @import {Child, Tone} from './web/dom.js' */
import { byId, html, icon } from './web/dom.js';

/**
 * @typedef {{name: string, geometry: string, notes: {text: string, warning: boolean}[] | null, version: string,
 *   floor_db: number}} Heading
 */

export const data = JSON.parse(byId('data').textContent ?? '');

export const envelopeHint = 'How often impacts repeat. Peaks on a part’s line and its harmonics point to that part.';

/** @type {(() => void)[]} */
const drawings = [];

/** @type {(title: string, hint: string, ...children: Child[]) => HTMLElement} */
export const section = (title, hint, ...children) =>
	html('section', { class: 'wide' }, html('h2', {}, title), hint && html('p', { class: 'hint' }, hint), ...children);

/** @type {(width: 'wide' | 'half', title: string, hint: string, draw: (figure: HTMLElement) => void) => HTMLElement} */
export const chart = (width, title, hint, draw) => {
	const figure = html('figure');
	drawings.push(() => draw(figure));
	return Object.assign(section(title, hint, figure), { className: width });
};

/** @type {(tone: Tone, subject: string, title: string, notes: Child[], figures: HTMLElement[]) => HTMLElement} */
export const verdict = (tone, subject, title, notes, figures) =>
	html('section', { class: 'verdict wide', 'data-tone': tone },
		html('div', { class: 'headline' }, icon(tone), html('div', {}, html('p', {}, subject), html('h1', {}, title))),
		html('div', { class: 'explanation' }, ...notes.map((note) => note && html('p', {}, note))),
		html('dl', { class: 'figures' }, ...figures));

/** @type {(columns: string[], rows: Child[][]) => HTMLElement} */
export const table = (columns, rows) => html('table', {},
	html('thead', {}, html('tr', {}, ...columns.map((name) => html('th', {}, name)))),
	html('tbody', {}, ...rows.map(([head, ...cells]) => html('tr', {},
		html('th', { scope: 'row' }, head),
		...cells.map((cell, i) => html('td', { 'data-column': columns[i + 1] }, cell))))));

/** @type {(title: string, lines: string[]) => HTMLElement} */
const list = (title, lines) =>
	section(title, '', html('ul', { class: 'notes' }, ...lines.map((line) => html('li', {}, line))));

/** @type {(heading: Heading) => HTMLElement[]} */
const warnings = ({ notes }) => {
	const lines = (notes ?? []).filter(({ warning }) => warning).map(({ text }) => text);
	return lines.length > 0 ? [list('Warnings about the recording', lines)] : [];
};

/** @type {(heading: Heading) => HTMLElement} */
const about = ({ geometry, notes, version }) => list('About this report', [
	geometry ? `The bearing has ${geometry}.` : 'The bearing’s geometry or speed is not known.',
	...(notes ?? []).filter(({ warning }) => !warning).map(({ text }) => text),
	`Made by edged ${version}.`,
]);

export const redraw = () => drawings.forEach((draw) => draw());

/** @param {HTMLElement[]} sections */
export function show([first, ...rest]) {
	byId('report').replaceChildren(first, ...warnings(data), ...rest, about(data));
	redraw();
	window.onbeforeprint = window.onafterprint = ({ type }) => {
		document.body.classList.toggle('printing', type === 'beforeprint');
		redraw();
	};
}
