// The report of one recording. docs/reference/recordings.md describes the result's keys.

/** @import {Point} from './web/points.js' */
/** @import {Child, Tone} from './web/dom.js' */
/** @import {Column, Line} from './web/types.js' */
/** @import {Heading} from './layout.js' */
import { chart, data, envelopeHint, redraw, section, show, table, verdict } from './layout.js';
import { html } from './web/dom.js';
import { figure } from './web/reading.js';
import { drawEnvelope, drawSpectrum } from './web/spectra.js';
import { drawSpectrogram } from './web/spectrogram.js';
import { drawWaveform, instant } from './web/waveform.js';
import { capital, rounded, sentence, spaced } from './web/words.js';

/**
 * @typedef {{hz: number, order: number | null, harmonics: number, depth: number, channel: number,
 *   band: {from_hz: number, to_hz: number, whitened: boolean}}} Repetition
 * @typedef {{part: string, name: string, expected_hz: number, finding: string, g: number | null, least_depth: number,
 *   found: Repetition | null}} Defect
 * @typedef {{number: number, name: string, clipped: number, sensor_fault: string | null}
 *   & Record<'rms_g' | 'peak_g' | 'crest' | 'kurtosis' | 'velocity_mm_s' | 'envelope_rms_g', number | null>} Channel
 * @typedef {{rate_hz: number, seconds: number, rpm: number | null, fault: string | null, verdict: string,
 *   turning_seconds: number, speed_source: 'tachometer' | 'lines' | 'given' | null,
 *   iso_zone: string | null, defects: Defect[], repetitions: Repetition[], channels: Channel[]}} Result
 * @typedef {{band: string, points: Point[]}} Envelope
 * @typedef {{waveform: Point[], close_up: Point[], psd: Point[], spectrogram: Column[],
 *   envelopes: Envelope[] | null}} Charts
 */

/** @type {Heading & {result: Result, findings: string[], charts: Charts[]}} */
const { name, floor_db: floor, result, findings, charts } = data;
const { defects, repetitions, channels, seconds } = result;
const nyquist = result.rate_hz / 2;

/** @type {(value: number | null | undefined, unit?: string, digits?: number) => string} */
const amount = (value, unit = '', digits = 3) =>
	(typeof value === 'number' ? `${rounded(value, digits)}\u00a0${unit}`.trim() : '');

/** @type {(fraction: number) => string} */
const percent = (fraction) => `${(100 * fraction).toFixed(0)}%`;

/** @type {(text: string, note: string) => HTMLElement} */
const noted = (text, note) => html('span', {}, text, html('small', {}, note));

/** @type {(found: Repetition) => HTMLElement} */
const heardIn = ({ channel, band }) => noted(
	`${band.from_hz.toFixed(0)} to ${band.to_hz.toFixed(0)}\u00a0Hz`,
	`channel ${channel}${band.whitened ? ', whitened' : ''}`);

/**
 * One recording cannot show that a bearing is healthy, so no headline says so.
 * @type {() => [Tone, string]}
 */
const headline = () => {
	if (result.fault) return ['warning', `${capital(spaced(result.fault))} damage is likely`];
	return ['unknown', defects.length > 0 ? 'No part is named' : 'No part can be named'];
};

const speedSources = { tachometer: 'from the tachometer', lines: 'from the drive’s lines', given: 'as given' };

const summary = () => {
	const [tone, title] = headline();
	const faults = channels.map((c) => c.sensor_fault && sentence(`${c.sensor_fault}, and is left out`));
	return verdict(tone, name, title, [result.verdict, ...faults], [
		figure('Length', amount(seconds, 's', 4)),
		figure('Sample rate', amount(result.rate_hz, 'Hz', 6)),
		figure('Turning', amount(result.turning_seconds, 's', 4)),
		figure('Speed', amount(result.rpm, 'rpm', 4) || '–',
			result.speed_source ? speedSources[result.speed_source] : 'not known'),
		...(result.iso_zone ? [figure('ISO 20816-3', `Zone ${result.iso_zone}`)] : []),
	]);
};

/** @type {(d: Defect, i: number) => Child[]} */
const defectRow = (d, i) => [
	`${capital(spaced(d.part))}, ${d.name}`,
	html(d.finding === 'damaged' ? 'strong' : 'span', {}, capital(findings[i])),
	amount(d.expected_hz, 'Hz', 4),
	amount(d.found?.hz, 'Hz', 4),
	amount(d.found?.harmonics),
	d.found && noted(percent(d.found.depth), `limit\u00a0${percent(d.least_depth)}`),
	amount(d.g, 'g'),
	d.found && heardIn(d.found),
];

const defectColumns = ['Part', 'Finding', 'Expected', 'Found', 'Harmonics', 'Depth', 'Amplitude', 'Heard in'];

const defectTable = () => section('Defect frequencies',
	'Depth is how far the impacts swing the power in their band. Under the limit, sound bearings have it too.',
	table(defectColumns, defects.map(defectRow)));

const repetitionTable = () => {
	const title = 'Strongest repetition rates';
	if (repetitions.length === 0) return section(title, 'Nothing repeats in the envelope.');
	const rows = repetitions.map((r) => [
		amount(r.hz, 'Hz', 4), r.order === null ? 'needs the speed' : `${rounded(r.order, 4)}× the rotation`,
		amount(r.harmonics), percent(r.depth), heardIn(r),
	]);
	return section(title, 'What repeats in the envelope, whatever makes it.',
		table(['Rate', 'Order', 'Harmonics', 'Depth', 'Heard in'], rows));
};

/** @type {() => {lines: Line[], part: string | null}} */
const marks = () => {
	const part = 'repetition';
	if (defects.length === 0) return { lines: repetitions.map(({ hz }) => ({ part, hz })), part };
	const lines = defects.map((d) => ({ part: d.part, hz: d.expected_hz }));
	return { lines: [...lines, { part: 'rotation', hz: (result.rpm ?? 0) / 60 }], part: result.fault };
};

/** @type {(c: Channel) => HTMLElement} */
const channelFigures = (c) => {
	const title = `Channel ${c.number}${c.name ? `: ${c.name}` : ''}`;
	const values = html('dl', { class: 'figures' },
		figure('RMS', amount(c.rms_g, 'g') || '–'),
		figure('Peak', amount(c.peak_g, 'g') || '–'),
		figure('Crest factor', amount(c.crest) || '–'),
		figure('Kurtosis', amount(c.kurtosis) || '–', 'noise has 3'),
		figure('Velocity, RMS', amount(c.velocity_mm_s, 'mm/s') || '–'),
		figure('Envelope, RMS', amount(c.envelope_rms_g, 'g') || '–'),
		c.clipped > 0 && figure('Clipped', `${rounded(100 * c.clipped, 2)}%`, 'the levels read low'));
	const card = c.sensor_fault ? section(title, sentence(c.sensor_fault)) : section(title, '', values);
	card.classList.add('leads');
	return card;
};

/** @type {(chart: string, channel: number) => string} */
const titled = (chart, channel) => (channels.length > 1 ? `${chart}, channel ${channel}` : chart);

/** @type {(channel: number, envelopes: Envelope[]) => HTMLElement} */
const envelopeChart = (channel, envelopes) => {
	const options = envelopes.map(({ band }) => html('option', {}, band));
	const choice = /** @type {HTMLSelectElement} */ (html('select', {}, ...options));
	const card = chart('wide', titled('Envelope spectrum', channel), envelopeHint, (box) => {
		const { band, points } = envelopes[choice.selectedIndex];
		drawEnvelope(box, { channel, envelope: { label: `Demodulated ${band}`, points }, ...marks() });
	});
	choice.onchange = redraw;
	if (envelopes.length > 1) card.lastChild?.before(html('label', { class: 'controls' }, 'Band', choice));
	return card;
};

/** @type {(c: Channel, i: number) => HTMLElement[]} */
const channelSections = (c, i) => {
	const { waveform, close_up: near, psd, envelopes, spectrogram } = charts[i];
	const channel = c.number;
	const x = { title: 'Time, s', from: 0, to: seconds };
	const whole = chart(c.sensor_fault ? 'wide' : 'half', titled('Waveform', channel), 'All of it, about its mean.',
		(box) => drawWaveform(box, { channel, x, points: waveform }));
	if (c.sensor_fault) return [channelFigures(c), whole];
	const moment = { ...x, from: near[0][0], to: near[near.length - 1][0] };
	return [
		channelFigures(c),
		whole,
		chart('half', titled('Waveform close up', channel), 'Around its largest value.',
			(box) => drawWaveform(box, { channel, x: moment, points: near })),
		chart('half', titled('Spectrum', channel), 'Impacts ring the resonances, and lift broad humps.',
			(box) => drawSpectrum(box, { channel, nyquist, psd: { label: '', points: psd } })),
		chart('half', titled('Spectrogram', channel), 'Knocks, stops and changes of speed show here.',
			(box) => drawSpectrogram(box, { channel, x, nyquist, floor, columns: spectrogram, when: instant })),
		...(envelopes ? [envelopeChart(channel, envelopes)] : []),
	];
};

const evidence = [...(defects.length > 0 ? [defectTable()] : []), repetitionTable()];
show([summary(), ...evidence, ...channels.flatMap(channelSections)]);
