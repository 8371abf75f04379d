// Builds elements. Strings become text nodes, and never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {'healthy' | 'learning' | 'warning' | 'critical' | 'fault' | 'unknown'} Tone */

/** @type {(children: Child[]) => (Node | string)[]} */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/** @type {<T extends Element>(element: T, attributes: Attributes, children: Child[]) => T} */
const build = (element, attributes, children) => {
	for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
	element.append(...present(children));
	return element;
};

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
	build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const ring = 'M2 12a10 10 0 0 0 20 0 10 10 0 0 0-20 0';

/** @type {Record<Tone, Attributes[]>} */
const shapes = {
	healthy: [{ d: `${ring}M7.5 12.5l3 3 6-6.5` }],
	learning: [{ d: ring, 'stroke-dasharray': '3 4.85' }, { d: 'M12 7v5l3 2' }],
	warning: [{ d: 'M12 2.5 22.5 21h-21zM12 9.5v5M12 17.7v.1' }],
	critical: [{ d: 'M8 2h8l6 6v8l-6 6H8l-6-6V8zM8.5 8.5l7 7M15.5 8.5l-7 7' }],
	fault: [{ d: 'M5.5 2.5h13q3 0 3 3v13q0 3-3 3h-13q-3 0-3-3v-13q0-3 3-3M6 12h3.5M14.5 12H18M13.5 7l-3 10' }],
	unknown: [{ d: 'M12 1.5 22.5 12 12 22.5 1.5 12zM9.7 10a2.3 2.3 0 1 1 3.3 2.1q-1 .5-1 1.4M12 16.5v.1' }],
};

/** @type {(tone: Tone) => SVGElement} */
export const icon = (tone) =>
	svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'data-tone': tone, 'aria-hidden': 'true' },
		...shapes[tone].map((shape) => svg('path', shape)));

/** @type {(text: string) => HTMLElement} */
export const empty = (text) => html('p', { class: 'empty' }, text);

/**
 * Replaces an element's content only if it differs, so that selected text outlasts an update.
 * The focus goes on to the new element with the same data-key.
 * @param {HTMLElement} target
 * @param {Child[]} children
 */
export function refill(target, children) {
	const draft = build(/** @type {HTMLElement} */ (target.cloneNode()), {}, children);
	if (draft.isEqualNode(target)) return;
	const key = target.contains(document.activeElement) && document.activeElement?.getAttribute('data-key');
	target.replaceChildren(...draft.childNodes);
	const heir = key && target.querySelector(`[data-key="${CSS.escape(key)}"]`);
	if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/** @type {(id: string, ...children: Child[]) => void} */
export const fill = (id, ...children) => refill(byId(id), children);

/**
 * Shows an element with a text, or hides it if there is none.
 * @param {string} id
 * @param {string} text
 */
export function tell(id, text) {
	fill(id, text);
	byId(id).hidden = !text;
}
