// Follows a mouse or a finger over a chart. uPlot's own cursor hears only a mouse.

// A shorter drag, in pixels, is a tap.
const leastDrag = 10;

/**
 * @typedef {object} Gestures
 * @property {(event: PointerEvent) => void} point
 * @property {() => void} leave Only a mouse leaves: what a finger has picked stays.
 * @property {(start: PointerEvent, now: PointerEvent) => void} drag
 * @property {(start: PointerEvent, end: PointerEvent) => void} drop
 * @property {() => void} release It ends every drag, also one that became a scroll.
 */

/**
 * @param {HTMLElement} element
 * @param {Gestures} on
 */
export function followPointer(element, on) {
	/** @type {PointerEvent | undefined} */
	let start;
	/** @type {(from: PointerEvent, event: PointerEvent) => boolean} */
	const isDrag = (from, event) => Math.abs(event.clientX - from.clientX) >= leastDrag;
	const release = () => {
		start = undefined;
		on.release();
	};
	element.onpointerdown = (event) => {
		if (event.button !== 0 || !event.isPrimary) return;
		start = event;
		element.setPointerCapture(event.pointerId);
	};
	element.onpointermove = (event) => {
		if (start && event.isPrimary && isDrag(start, event)) on.drag(start, event);
		else if (event.pointerType === 'mouse') on.point(event);
	};
	element.onpointerup = (event) => {
		if (!start || !event.isPrimary) return;
		if (isDrag(start, event)) on.drop(start, event);
		else on.point(event);
		release();
	};
	element.onpointercancel = release;
	element.onpointerleave = (event) => {
		if (event.pointerType === 'mouse') on.leave();
	};
}
