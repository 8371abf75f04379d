// Draws a bearing's charts from the daemon's detail.

/** @import {Axis} from './web/chart.js' */
/** @import {Marker} from './web/markers.js' */
/** @import {Point} from './web/points.js' */
/** @import {Bearing, Curve, Detail, Measure, Reading, Sample, Spectra} from './web/types.js' */
import { storyOf } from './story.js';
import { drawNothing, forgetView } from './web/chart.js';
import { byId, fill } from './web/dom.js';
import { inAlarm } from './web/reading.js';
import { drawEnvelope, drawSpectrum } from './web/spectra.js';
import { drawSpectrogram } from './web/spectrogram.js';
import { ageAxis, alarmMarkers, drawHI, drawHours, drawTrends, hiHint, onsetMarker, partCurves } from './web/trends.js';
import { drawWaveform } from './web/waveform.js';
import { age, moment, sentence, spaced } from './web/words.js';

/**
 * @typedef {object} Scene
 * @property {Detail} detail
 * @property {Reading | null} reading The newest of the life that is shown.
 * @property {Sample[]} samples Those of the machine in motion.
 * @property {Axis} x
 * @property {Marker[]} markers
 */

/** @typedef {(figure: HTMLElement, scene: Scene) => void} Chart */

/** @type {Record<string, Measure>} */
const partKeys = { outer_race: 'bpfo_g', inner_race: 'bpfi_g', roller: 'bsf_g', cage: 'ftf_g', gear: 'gmf_g' };

const needsGeometry = 'It needs this bearing’s geometry and speed in the config.';

/** @type {(samples: Sample[], key: Measure) => Point[]} */
const series = (samples, key) => samples.flatMap((s) => (s[key] === undefined ? [] : [[s.running_hours, s[key]]]));

/** @type {Chart} */
const showHI = (figure, { detail, reading, samples, x, markers }) => {
	const hi = series(samples, 'hi');
	if (hi.length === 0) {
		drawNothing(figure, reading?.stage === 'learning'
			? 'It starts once the baseline has been learned.'
			: 'The machine has not run at a known speed in this time.');
		return;
	}
	const { hi_threshold: threshold = null, onset_hours: onset = null } = detail.last_running ?? {};
	drawHI(figure, { x, markers: [...markers, ...onsetMarker(onset)], hi, threshold });
};

/** @type {Chart} */
const showHours = (figure, { reading, samples, x, markers }) => {
	const middle = series(samples, 'rul_hours');
	if (middle.length === 0) {
		drawNothing(figure, reading && inAlarm(reading)
			? 'There is no estimate: see the sensors and the model below.'
			: 'There is no estimate before an alarm.');
		return;
	}
	const low = series(samples, 'rul_hours_low');
	const high = series(samples, 'rul_hours_high');
	drawHours(figure, { x: ageAxis(middle[0][0], x.to), markers, middle, low, high });
};

/** @type {Chart} */
const showLevel = (figure, { detail, samples, x, markers }) => drawTrends(figure, {
	x, markers, unit: 'g',
	curves: [
		{ label: `Channel ${detail.channel} RMS`, style: '', points: series(samples, 'ch_rms_g') },
		{ label: 'Envelope RMS', style: 'ink1', points: series(samples, 'ch_envelope_rms_g') },
	],
});

/** @type {Chart} */
const showKurtosis = (figure, { detail, samples, x, markers }) => drawTrends(figure, {
	x, markers, unit: 'Kurtosis',
	curves: [{ label: `Channel ${detail.channel}`, style: '', points: series(samples, 'ch_kurtosis') }],
});

/** @type {Chart} */
const showParts = (figure, { detail: { spectra }, samples, x, markers }) => {
	const curves = partCurves((part) => series(samples, partKeys[part]));
	if (curves.length === 0 && spectra && !spectra.envelope) drawNothing(figure, needsGeometry);
	else drawTrends(figure, { x, markers, unit: 'g', curves });
};

/** @type {Chart} */
const showSpectrogram = (figure, { detail, samples, x, markers }) => {
	const { channel, floor_db: floor, nyquist_hz: nyquist } = detail;
	const running = samples.filter((s) => s.condition === 'running');
	const columns = running.map((s) => ({ end: s.running_hours, levels: s.levels ?? '' }));
	if (!columns.some(({ levels }) => levels)) {
		drawNothing(figure, `Channel ${channel} has not heard the machine run in this time.`);
		return;
	}
	drawSpectrogram(figure, { channel, x, nyquist, floor, columns, markers, when: age });
};

/** @type {(curve: Curve | null) => Point[]} */
const pointsOf = (curve) => curve?.values.map((value, i) => [(i + 1) * curve.bin_hz, value]) ?? [];

/** @type {(spectra: Spectra, channel: number) => string} */
const origin = ({ kept, condition, time }, channel) => {
	if (kept) return `Channel ${channel}, from the waveform kept on ${moment(time)}`;
	return `Channel ${channel}, ${spaced(condition)} on ${moment(time)}`;
};

/**
 * Makes a chart of one snapshot.
 * @type {(draw: (figure: HTMLElement, spectra: Spectra, label: string, scene: Scene) => void) => Chart}
 */
const ofSnapshot = (draw) => (figure, scene) => {
	const { spectra, channel } = scene.detail;
	if (spectra) draw(figure, spectra, origin(spectra, channel), scene);
	else drawNothing(figure, `There is no signal of channel ${channel} to show.`);
};

const showSpectrum = ofSnapshot((figure, spectra, label, { detail }) => drawSpectrum(figure, {
	channel: detail.channel, nyquist: detail.nyquist_hz,
	psd: { label, points: pointsOf(spectra.psd) },
	reference: { label: 'Baseline', points: pointsOf(spectra.baseline) },
	note: spectra.baseline ? '' : sentence(spectra.no_baseline),
}));

const showEnvelope = ofSnapshot((figure, { envelope, lines }, label, { detail: { channel }, reading }) => {
	if (!envelope) {
		drawNothing(figure, needsGeometry);
		return;
	}
	const points = pointsOf(envelope);
	drawEnvelope(figure, { channel, envelope: { label, points }, lines: lines ?? [], part: reading?.fault });
});

const showWaveform = ofSnapshot((figure, { waveform }, label, { detail: { channel, nyquist_hz: nyquist } }) => {
	if (!waveform) {
		drawNothing(figure, 'It is shown once the machine has run.');
		return;
	}
	/** @type {Point[]} */
	const points = waveform.steps.map((steps, i) => [i / (2 * nyquist), steps * waveform.step_g]);
	const x = { title: 'Time, s', from: 0, to: points.length / (2 * nyquist) };
	drawWaveform(figure, { channel, x, points, label });
});

/** @type {Record<string, Chart>} They go by their figures' ids. */
const charts = {
	trend: showHI, hours: showHours, level: showLevel, kurtosis: showKurtosis, parts: showParts,
	spectrogram: showSpectrogram, spectrum: showSpectrum, waveform: showWaveform, envelope: showEnvelope,
};

export const forgetViews = () => Object.keys(charts).map(byId).forEach(forgetView);

/**
 * @param {Detail} detail
 * @param {Bearing} bearing
 */
export function showCharts(detail, bearing) {
	const samples = (detail.trend ?? []).filter(({ condition }) => condition !== 'stopped');
	const events = storyOf(detail).filter(({ life }) => life === detail.life).reverse();
	const scene = {
		detail, samples,
		reading: detail.life === bearing.life ? bearing.latest : detail.last_running,
		x: ageAxis(samples[0]?.running_hours ?? 0, samples.at(-1)?.running_hours ?? 0),
		markers: alarmMarkers(events.filter(({ changed }) => changed === 'stage')),
	};
	fill('hi-hint', hiHint);
	for (const [id, draw] of Object.entries(charts)) draw(byId(id), scene);
}
