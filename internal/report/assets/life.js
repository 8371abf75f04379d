// The report of a replayed life, for each of its bearings.

/** @import {Axis, Curve} from './web/chart.js' */
/** @import {Child} from './web/dom.js' */
/** @import {Marker} from './web/markers.js' */
/** @import {Point} from './web/points.js' */
/** @import {Change, Column, Line, Reading} from './web/types.js' */
/** @import {Heading} from './layout.js' */
import { chart, data, envelopeHint, section, show, table, verdict } from './layout.js';
import { drawNothing } from './web/chart.js';
import { html } from './web/dom.js';
import { eventRow } from './web/events.js';
import { figure, figures, tones } from './web/reading.js';
import { drawEnvelope, drawSpectrum } from './web/spectra.js';
import { drawSpectrogram } from './web/spectrogram.js';
import { ageAxis, alarmMarkers, drawHI, drawHours, drawTrends, hiHint, onsetMarker, partCurves } from './web/trends.js';
import { age, capital, counted, spaced } from './web/words.js';

/**
 * @typedef {{number: number, first_psd: Point[], last_psd: Point[], spectrogram: Column[], envelope: Point[],
 *   hours: number, fault: string | null, lines: Line[]}} Channel
 * @typedef {{first: Reading, last: Reading, turning: Reading | null, trends: Record<string, Point[] | undefined>,
 *   events: Change[] | null, events_left_out: number, channels: Channel[] | null}} Life
 */

/** @type {Heading & {bearings: Life[]}} */
const { floor_db: floor, bearings } = data;

const levels = [
	['rms_g', 'Acceleration, RMS', 'g', 'The overall level.'],
	['envelope_rms_g', 'Envelope, RMS', 'g', 'The level in the band where impacts ring.'],
	['peak_g', 'Acceleration, peak', 'g', 'The largest value in each snapshot.'],
	['kurtosis', 'Kurtosis', 'Kurtosis', 'Noise has 3, and impacts have more.'],
	['velocity_mm_s', 'Velocity, RMS', 'mm/s', 'What the ISO zones go by.'],
];

/** @type {(life: Life, changed: string) => Change[]} */
const changesOf = (life, changed) => (life.events ?? []).filter((change) => change.changed === changed);

/** @type {(life: Life) => Child[]} */
const explanation = (life) => {
	const { first, last, turning } = life;
	const staged = changesOf(life, 'stage').at(-1);
	const named = changesOf(life, 'fault').at(-1);
	return [
		staged && `${capital(last.stage)} since ${age(staged.running_hours)}. At that time, ${staged.reason}.`,
		last.fault && named && `The ${spaced(last.fault)} has been named since ${age(named.running_hours)}.`,
		last.likely_source && `Of the bearings in alarm, inspect ${last.likely_source} first.`,
		turning && last.stage === 'learning' && 'No baseline was learned. Try edged analyze, which needs none.',
		last.cause && `In the last snapshot, ${last.cause}.`,
		turning && turning.seq < last.seq && 'The figures are the last of the turning machine.',
		first.seq > 1 && `This replay resumed at reading ${first.seq}. Earlier ones are not shown.`,
	];
};

/** @type {(life: Life) => HTMLElement} */
const summary = (life) => {
	const { last, turning } = life;
	// An alarm stands whatever else is wrong. Health is shown only if it was being measured.
	const blind = last.condition === 'sensor_fault' && ['learning', 'healthy'].includes(last.stage);
	const state = blind ? last.condition : last.stage;
	const length = figure('Running time', age(last.running_hours), counted(last.seq, 'reading'));
	const title = `${capital(spaced(state))} at the end`;
	return verdict(tones[state], last.bearing, title, explanation(life), [...figures(turning ?? last), length]);
};

/**
 * Files that hold no date are timed from 1970.
 * @type {(change: Change) => string}
 */
const dateOf = ({ time, seq }) => (time < '1980' ? `reading ${seq}` : `${time.slice(0, 19).replace('T', ' ')} UTC`);

/** @type {(life: Life) => HTMLElement} */
const eventList = ({ events, events_left_out: leftOut }) => {
	const title = 'Alarms and events';
	if (!events) return section(title, 'There were none.');
	const rows = events.map((change) => eventRow(change, age(change.running_hours), dateOf(change)));
	const hint = `The first and the last of each kind. ${counted(leftOut, 'more event')} came between them.`;
	return section(title, leftOut > 0 ? hint : '', html('ul', { class: 'rows' }, ...rows));
};

/** @type {(why: string) => (box: HTMLElement) => void} */
const missing = (why) => (box) => drawNothing(box, why);

/** @type {(life: Life, x: Axis) => HTMLElement[]} */
const trendCharts = (life, x) => {
	const { trends, last } = life;
	const { hi, rul_hours: middle, rul_hours_low: low = [], rul_hours_high: high = [] } = trends;
	const markers = alarmMarkers(life.events ?? []);
	const parts = partCurves((part) => trends[part] ?? []);
	/** @type {(key: string) => Curve[]} */
	const ofChannels = (key) => (life.channels ?? []).map(({ number }, i) => (
		{ label: `Channel ${number}`, style: `ink${i % 6}`, points: trends[`ch${number}_${key}`] ?? [] }));
	const withOnset = [...markers, ...onsetMarker(last.onset_hours)];
	return [
		chart('half', 'Health indicator', hiHint, hi
			? (box) => drawHI(box, { x, markers: withOnset, hi, threshold: last.hi_threshold })
			: missing('It starts once the baseline has been learned.')),
		chart('half', 'Running hours left', 'The estimate is rough: plan by its band, and act on the stage.', middle
			? (box) => drawHours(box, { x: ageAxis(middle[0][0], x.to), markers, middle, low, high })
			: missing('There was no estimate in this recording.')),
		chart('half', 'Defect frequencies', 'The envelope’s amplitude at each part’s line.', parts.length > 0
			? (box) => drawTrends(box, { x, markers, unit: 'g', curves: parts })
			: missing('They need the geometry, the speed, and snapshots that are long enough.')),
		...levels.map(([key, title, unit, hint]) =>
			chart('half', title, hint, (box) => drawTrends(box, { x, markers, unit, curves: ofChannels(key) }))),
	];
};

/** @type {(c: Channel, x: Axis, markers: Marker[]) => HTMLElement[]} */
const channelCharts = (c, x, markers) => {
	const channel = c.number;
	const nyquist = c.first_psd[c.first_psd.length - 1][0];
	const start = { label: 'At the start', points: c.first_psd };
	const end = { label: 'At the end', points: c.last_psd };
	const spectra = end.points.length > 0 ? { psd: end, reference: start } : { psd: start };
	const label = `At ${age(c.hours)}, ${c.fault ? 'when the part showed best' : 'the last snapshot'}`;
	const envelope = { label, points: c.envelope };
	return [
		chart('half', `Spectrum, channel ${channel}`, 'Wear lifts the spectrum above that of the sound bearing.',
			(box) => drawSpectrum(box, { channel, nyquist, ...spectra })),
		chart('half', `Spectrogram, channel ${channel}`, 'When each frequency began to grow. Brighter is stronger.',
			(box) => drawSpectrogram(box, { channel, x, nyquist, floor, columns: c.spectrogram, markers, when: age })),
		...(c.envelope.length === 0 ? [] : [chart('wide', `Envelope spectrum, channel ${channel}`, envelopeHint,
			(box) => drawEnvelope(box, { channel, envelope, lines: c.lines, part: c.fault }))]),
	];
};

/** @type {(life: Life) => HTMLElement[]} */
const lifeSections = (life) => {
	const story = [summary(life), eventList(life)];
	if (!life.channels) return [...story, section('Trends', 'There are none: the machine was never heard to turn.')];
	const x = ageAxis(life.first.seq > 1 ? life.first.running_hours : 0, life.last.running_hours);
	const spectra = life.channels.flatMap((c) => channelCharts(c, x, alarmMarkers(life.events ?? [])));
	return [...story, ...trendCharts(life, x), ...spectra];
};

const overview = () => section('Bearings', 'At the end of the recording, the most urgent first.',
	table(['Bearing', 'Stage', 'Since', 'Likely part'], bearings.map((life) => {
		const change = changesOf(life, 'stage').at(-1);
		const { bearing, stage, fault } = life.last;
		return [bearing, capital(stage), change && age(change.running_hours), fault ? capital(spaced(fault)) : '–'];
	})));

show([...(bearings.length > 1 ? [overview()] : []), ...bearings.flatMap(lifeSections)]);
