// Finds points of a curve.

/** @typedef {[x: number, y: number]} Point */
/** @typedef {{from: number, to: number}} Span */

/** @type {(points: Point[], span: Span) => Point[]} */
export const within = (points, { from, to }) => points.filter(([x]) => x >= from && x <= to);

/** @type {(points: Point[]) => number} */
export const highest = (points) => points.reduce((most, [, y]) => Math.max(most, y), -Infinity);

/**
 * Returns the item with the least cost. There must be one.
 * @type {<T>(items: T[], cost: (item: T) => number) => T}
 */
export const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best));

/** @type {(points: Point[], x: number) => Point} */
export const nearest = (points, x) => least(points, ([at]) => Math.abs(at - x));

/**
 * A peak is narrower than a finger, so the highest point within reach is the one that is meant.
 * @type {(points: Point[], aim: {x: number, reach: Span}, height?: (y: number) => number) => Point}
 */
export const peakNear = (points, { x, reach }, height = Number) =>
	least([nearest(points, x), ...within(points, reach)], ([, y]) => -height(y));
