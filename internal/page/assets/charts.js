// Draws a bearing's charts from the daemon's detail.

/** @import {Axis, Point} from './web/axis.js' */
/** @import {Curve, Detail, Reading, Sample, Spectra} from './web/types.js' */
import { byId, empty, fill } from './web/dom.js';
import { drawEnvelope, drawSpectrum } from './web/spectra.js';
import { drawSpectrogram } from './web/spectrogram.js';
import { ageAxis, drawHI, drawHours, onsetMarker } from './web/trends.js';
import { moment, sentence, spaced } from './web/words.js';

/** @typedef {(detail: Detail, reading: Reading | null) => void} Chart */

/** @type {(samples: Sample[]) => Axis} */
const axisOf = (samples) => ageAxis(samples[0].running_hours, samples[samples.length - 1].running_hours);

/** @type {(samples: Sample[], key: 'hi' | 'rul_hours' | 'rul_hours_low' | 'rul_hours_high') => Point[]} */
const series = (samples, key) => samples.flatMap((s) => (s[key] === undefined ? [] : [[s.running_hours, s[key]]]));

/** @type {Chart} */
const showTrend = ({ trend, worn, stage_event: change }, reading) => {
	const samples = [...(trend ?? []), ...(worn ?? [])].sort((a, b) => a.running_hours - b.running_hours);
	const hi = series(samples, 'hi');
	if (!reading || hi.length === 0) {
		fill('trend', empty(reading?.stage === 'learning'
			? 'It starts once the baseline has been learned.'
			: 'The machine has not run at a known speed in this time.'));
		return;
	}
	const markers = onsetMarker(reading.onset_hours);
	if (change?.to === 'critical' && change.life === reading.life) {
		markers.push({ x: change.running_hours, label: 'Critical', style: 'marker named critical' });
	}
	drawHI(byId('trend'), { x: axisOf(samples), markers, hi, threshold: reading.hi_threshold });
};

/** @type {Chart} */
const showHours = ({ worn }, reading) => {
	const samples = (worn ?? []).filter((s) => s.rul_hours !== undefined);
	if (samples.length === 0) {
		fill('hours', empty((reading?.onset_hours ?? null) === null
			? 'No wear has been seen, so there is no estimate.'
			: 'There is no estimate: see the sensors and the model below.'));
		return;
	}
	drawHours(byId('hours'), {
		x: axisOf(samples), markers: [], middle: series(samples, 'rul_hours'),
		low: series(samples, 'rul_hours_low'), high: series(samples, 'rul_hours_high'),
	});
};

/** @type {(curve: Curve | null) => Point[]} */
const pointsOf = (curve) => curve?.values.map((value, i) => [(i + 1) * curve.bin_hz, value]) ?? [];

/** @type {(spectra: Spectra, reading: Reading | null) => string} */
const when = (spectra, reading) => {
	if (spectra.condition !== 'running') return `Now, ${spaced(spectra.condition)}`;
	return reading?.condition === 'running' ? 'Now' : `When last seen running, ${moment(spectra.time)}`;
};

/** @type {(channel: number) => HTMLElement} */
const unheard = (channel) => empty(`There is no spectrum from channel ${channel} now.`);

/** @type {Chart} */
const showSpectrum = ({ spectra, channel, nyquist_hz: nyquist }, reading) => {
	if (!spectra) {
		fill('spectrum', unheard(channel));
		return;
	}
	drawSpectrum(byId('spectrum'), {
		channel, nyquist,
		psd: { label: when(spectra, reading), points: pointsOf(spectra.psd) },
		reference: { label: 'Baseline', points: pointsOf(spectra.baseline) },
		note: spectra.baseline ? '' : sentence(spectra.no_baseline),
	});
};

/** @type {Chart} */
const showEnvelope = ({ spectra, channel }, reading) => {
	if (!spectra?.envelope) {
		const needs = 'It needs this bearing’s geometry and speed in the config.';
		fill('envelope', spectra ? empty(needs) : unheard(channel));
		return;
	}
	const envelope = { label: when(spectra, reading), points: pointsOf(spectra.envelope) };
	drawEnvelope(byId('envelope'), { channel, envelope, lines: spectra.lines ?? [], part: reading?.fault });
};

/** @type {Chart} */
const showSpectrogram = ({ trend, channel, floor_db: floor, nyquist_hz: nyquist }) => {
	const running = (trend ?? []).filter((s) => s.condition === 'running');
	const columns = running.map((s) => ({ end: s.running_hours, levels: s.levels ?? '' }));
	if (!trend || !columns.some(({ levels }) => levels)) {
		fill('spectrogram', empty(`Channel ${channel} has not heard the machine run in this time.`));
		return;
	}
	drawSpectrogram(byId('spectrogram'), { channel, x: axisOf(trend), nyquist, floor, columns });
};

export const charts = [showTrend, showHours, showSpectrum, showSpectrogram, showEnvelope];
