// Draws a spectrum, and an envelope spectrum with its defect frequencies.

/** @import {Point} from './axis.js' */
/** @import {Marker} from './plot.js' */
/** @import {Line} from './types.js' */
import { fromZero, highest, lowest, nearest, within } from './axis.js';
import { html } from './dom.js';
import { Plot, key, zoomed } from './plot.js';
import { capital, rounded, spaced } from './words.js';

/** @typedef {{label: string, points: Point[]}} Trace */

const deepestDB = 80;
// As many as the detector tests.
const harmonics = [1, 2, 3, 4];

/** @type {(points: Point[]) => Point[]} */
const decibels = (points) => points.map(([hz, power]) => [hz, 10 * Math.log10(Math.max(power, 1e-30))]);

/**
 * @param {HTMLElement} figure
 * @param {{channel: number, nyquist: number, psd: Trace, reference?: Trace, note?: string}} spectrum In g²/Hz.
 */
export function drawSpectrum(figure, spectrum) {
	const { channel, nyquist, psd, reference, note } = spectrum;
	const x = zoomed(figure, { title: 'Frequency, Hz', from: 0, to: nyquist });
	const now = decibels(within(psd.points, x));
	const before = decibels(within(reference?.points ?? [], x));
	const levels = now.length > 0 ? [...now, ...before] : decibels(psd.points);
	const to = 10 * Math.ceil(highest(levels) / 10 + 0.01);
	const from = Math.max(10 * Math.floor(lowest(levels) / 10), to - deepestDB);
	const plot = new Plot(figure, `Spectrum of channel ${channel}`, x, { title: 'dB re 1 g²/Hz', from, to });
	plot.line('reference', reference?.label ?? '', before);
	plot.line('thin', psd.label, now);
	if (note) plot.caption.append(html('span', {}, note));
	plot.readout(now, ([hz, level]) => {
		const was = before.length > 0 ? `, was ${nearest(before, hz)[1].toFixed(0)}` : '';
		return `${rounded(hz, 4)} Hz: ${level.toFixed(0)} dB${was}`;
	});
	plot.zoom(() => drawSpectrum(figure, spectrum));
}

/**
 * The field's name for each part's defect frequency. A roller strikes twice in each spin.
 * @type {Record<string, string>}
 */
export const lineNames = { outer_race: 'BPFO', inner_race: 'BPFI', roller: '2×BSF', cage: 'FTF', gear: 'GMF' };

/** @type {(line: Line, lines: Line[]) => string} */
const nameOf = ({ part, hz }, lines) => {
	if (part === 'repetition') return `${rounded(hz, 4)} Hz`;
	if (part === 'gear' && lines.some((other) => other.part === part && other.hz > hz)) return 'Pinion';
	return lineNames[part] ?? '1×';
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
export function drawEnvelope(figure, spectrum) {
	const { channel, envelope, lines, part } = spectrum;
	const named = lines.find((line) => line.part === part);
	const to = Math.min(envelope.points[envelope.points.length - 1][0], reachOf(lines, named) || Infinity);
	const x = zoomed(figure, { title: 'Frequency, Hz', from: 0, to });
	/** @type {Point[]} */
	const points = within(envelope.points, x).map(([hz, g]) => [hz, 1000 * g]);
	const y = fromZero('Thousandths of g', points);
	const plot = new Plot(figure, `Envelope spectrum of channel ${channel}`, x, y, markersOf(lines, named));
	plot.line('thin', envelope.label, points);
	for (const line of lines.filter((line) => line.part !== 'repetition')) {
		const label = `${capital(spaced(line.part))} ${rounded(line.hz, 4)} Hz (${nameOf(line, lines)})`;
		plot.caption.append(key(`marker ${line.part}`, label));
	}
	if (lines.length > 0) plot.caption.append(key('multiple named', 'Harmonics'));
	if (!lines.some(isOfBearing)) {
		plot.caption.append(html('span', {}, 'Defect frequencies need the geometry and the speed.'));
	}
	plot.readout(points, ([hz, level]) => `${rounded(hz, 4)} Hz: ${rounded(level)}`);
	plot.zoom(() => drawEnvelope(figure, spectrum));
}
