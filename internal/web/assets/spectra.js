// Draws a spectrum, and an envelope spectrum with its defect frequencies.

/** @import {Aim} from './chart.js' */
/** @import {Marker} from './markers.js' */
/** @import {Point} from './points.js' */
/** @import {Line} from './types.js' */
import { drawChart, fromZero, key, keysOf } from './chart.js';
import { html } from './dom.js';
import { nearest, peakNear } from './points.js';
import { capital, rounded, spaced } from './words.js';

/** @typedef {{label: string, points: Point[]}} Trace */

const deepestDB = 80;
// As many as the detector tests.
const harmonics = [1, 2, 3, 4];
// More of a part's harmonics than these run together on a phone.
const mostHarmonicsInView = 12;

/** @type {(points: Point[]) => Point[]} */
const decibels = (points) => points.map(([hz, power]) => [hz, 10 * Math.log10(Math.max(power, 1e-30))]);

/** @type {(low: number, high: number) => [number, number]} */
const wholeTens = (low, high) => {
	const top = 10 * Math.ceil(high / 10 + 0.01);
	return [Math.max(10 * Math.floor(low / 10), top - deepestDB), top];
};

/**
 * @param {HTMLElement} figure
 * @param {{channel: number, nyquist: number, psd: Trace, reference?: Trace, note?: string}} spectrum In g²/Hz.
 */
export function drawSpectrum(figure, { channel, nyquist, psd, reference, note }) {
	const now = { label: psd.label, style: 'thin', points: decibels(psd.points) };
	const before = { label: reference?.label ?? '', style: 'reference', points: decibels(reference?.points ?? []) };
	const curves = before.points.length > 0 ? [before, now] : [now];
	/** @param {Aim} aim */
	const read = (aim) => {
		const point = peakNear(now.points, aim);
		const [hz, level] = point;
		const was = before.points.length > 0 ? `, was ${nearest(before.points, hz)[1].toFixed(0)}` : '';
		return { point, text: `${rounded(hz, 4)} Hz: ${level.toFixed(0)} dB${was}` };
	};
	drawChart(figure, {
		summary: `Spectrum of channel ${channel}`,
		x: { title: 'Frequency, Hz', from: 0, to: nyquist },
		y: { title: 'dB re 1 g²/Hz', range: wholeTens },
		curves, read,
		caption: [...keysOf(curves), ...(note ? [html('span', {}, note)] : [])],
	});
}

/**
 * The field's name for each part's defect frequency. A roller strikes twice in each spin.
 * @type {Record<string, string>}
 */
export const lineNames = { outer_race: 'BPFO', inner_race: 'BPFI', roller: '2×BSF', cage: 'FTF', gear: 'GMF' };

/**
 * A gear has two lines: the mesh, and below it the pinion's rotation.
 * @type {(line: Line, lines: Line[]) => boolean}
 */
const isPinion = ({ part, hz }, lines) => part === 'gear' && lines.some((l) => l.part === part && l.hz > hz);

/** @type {(line: Line, lines: Line[]) => string} */
const nameOf = (line, lines) => {
	if (line.part === 'repetition') return `${rounded(line.hz, 4)} Hz`;
	return isPinion(line, lines) ? 'Pinion' : lineNames[line.part] ?? '1×';
};

/** @type {(part: string) => string} */
export const sourceOf = (part) => (part === 'gear' ? 'Gear mesh' : capital(spaced(part)));

/** @type {(line: Line, lines: Line[]) => HTMLElement} */
const lineKey = (line, lines) => {
	const hz = `${rounded(line.hz, 4)} Hz`;
	const label = isPinion(line, lines) ? `Pinion ${hz}` : `${sourceOf(line.part)} ${hz} (${nameOf(line, lines)})`;
	return key(`marker ${line.part}`, label);
};

/** @type {(name: string, n: number) => string} */
const harmonicName = (name, n) => {
	if (name === lineNames.roller) return `${2 * n}×BSF`;
	return name.endsWith('Hz') ? `${n}×` : `${n}×${name}`;
};

/** @type {(line: Line) => boolean} */
const isOfBearing = ({ part }) => part in lineNames && part !== 'gear';

/** @type {(lines: Line[], named: Line | undefined) => Marker[]} */
const markersOf = (lines, named) => {
	/** @type {(line: Line) => string} */
	const inkOf = (line) => `${line.part}${line === named ? ' named' : ''}`;
	/** @type {(line: Line) => Marker} */
	const fundamental = (line) => ({ x: line.hz, label: nameOf(line, lines), style: `marker ${inkOf(line)}` });
	/** @type {(line: Line) => Marker[]} */
	const multiples = (line) => harmonics.slice(1).map((n) => ({
		x: n * line.hz,
		label: line === named ? harmonicName(nameOf(line, lines), n) : '',
		style: `multiple ${inkOf(line)}`,
	}));
	const others = lines.filter((line) => line !== named);
	const spins = lines.filter(({ part }) => part === 'roller').map(({ hz }) => hz / 2);
	return [
		...(named ? [fundamental(named)] : []),
		...others.filter(isOfBearing).map(fundamental),
		...(named ? multiples(named) : []),
		...spins.map((hz) => ({ x: hz, label: 'BSF', style: 'multiple roller' })),
		...others.filter((line) => !isOfBearing(line)).map(fundamental),
		...others.filter(isOfBearing).flatMap(multiples),
	];
};

/**
 * Shows every marked harmonic. The gear mesh may lie far above the bearing's own lines, and would crowd them.
 * @type {(lines: Line[], named: Line | undefined) => number}
 */
const reachOf = (lines, named) => Math.max(0, ...lines.map((line) => {
	const withHarmonics = isOfBearing(line) || (line === named && line.part !== 'gear');
	return 1.05 * line.hz * (withHarmonics ? harmonics.length : 1);
}));

/**
 * @param {HTMLElement} figure
 * @param {{channel: number, envelope: Trace, lines: Line[], part: string | null | undefined}} spectrum
 *   In g. The first line of the part stands out.
 */
export function drawEnvelope(figure, { channel, envelope, lines, part }) {
	const named = lines.find((line) => line.part === part);
	/** @type {Point[]} */
	const points = envelope.points.map(([hz, g]) => [hz, 1000 * g]);
	const curves = [{ label: envelope.label, style: 'thin', points }];
	const x = { title: 'Frequency, Hz', from: 0, to: points[points.length - 1][0] };
	const to = Math.min(x.to, reachOf(lines, named) || Infinity, mostHarmonicsInView * (named?.hz ?? Infinity));
	/** @param {Aim} aim */
	const read = (aim) => {
		const point = peakNear(points, aim);
		return { point, text: `${rounded(point[0], 4)} Hz: ${rounded(point[1] / 1000)} g` };
	};
	const unmarked = html('span', {}, 'Defect frequencies need the geometry and the speed.');
	drawChart(figure, {
		summary: `Envelope spectrum of channel ${channel}`,
		x, opening: { from: 0, to },
		y: { title: 'Thousandths of g', range: fromZero },
		curves, read, markers: markersOf(lines, named),
		caption: [
			...keysOf(curves),
			...lines.filter((line) => line.part !== 'repetition').map((line) => lineKey(line, lines)),
			...(lines.length > 0 ? [key('multiple named', 'Harmonics')] : []),
			...(lines.some(isOfBearing) ? [] : [unmarked]),
		],
	});
}
