// Says how each bearing is, and why.

/** @import {Bearing, Change, Reading, Status} from './web/types.js' */
/** @import {Tone} from './web/dom.js' */
import { byId, fill, html, icon } from './web/dom.js';
import { figure, figures, tones } from './web/reading.js';
import { age, capital, counted, moment, sentence, spaced } from './web/words.js';

/** @typedef {{tone: Tone, title: string}} Verdict */

/**
 * An alarm stands whatever else is wrong. Health is shown only while it is being measured.
 * @param {Status} status
 * @param {Bearing} bearing
 * @param {string} doubt Why the readings are out of date, or ''.
 * @returns {Verdict}
 */
export function judge(status, { latest }, doubt) {
	const blind = status.outage !== null || latest?.condition === 'sensor_fault';
	if (latest?.stage === 'critical' || latest?.stage === 'degrading') {
		const aside = (doubt && 'when last read') || (blind && 'with a sensor fault') || (latest.acknowledged && '(acknowledged)') || '';
		return { tone: tones[latest.stage], title: `${capital(latest.stage)} ${aside}`.trim() };
	}
	if (doubt || !latest) return { tone: 'unknown', title: doubt || 'No reading yet' };
	if (blind) return { tone: 'fault', title: 'Sensor fault' };
	if (latest.faulty_channels > 0) return { tone: 'fault', title: `${capital(latest.stage)}, ${counted(latest.faulty_channels, 'sensor')} out` };
	return { tone: tones[latest.stage], title: capital(latest.stage) + (latest.condition === 'running' ? '' : `, ${spaced(latest.condition)}`) };
}

/**
 * @param {Status} status
 * @param {Bearing} shown
 * @param {string} doubt
 */
export function showBearings(status, shown, doubt) {
	byId('bearings').hidden = status.bearings.length === 1;
	fill('bearings', ...status.bearings.map((bearing) => {
		const { tone, title } = judge(status, bearing, doubt);
		return html('a', { href: `#${new URLSearchParams({ bearing: bearing.name })}`, 'aria-current': String(bearing === shown) },
			icon(tone), html('span', {}, bearing.name, html('small', {}, title)));
	}));
}

/** @type {(reading: Reading, change: Change | null | undefined) => string} */
const stageReason = (reading, change) => {
	if (change?.to === reading.stage && change.life === reading.life) {
		return `${capital(reading.stage)} since ${moment(change.time)}, at ${age(change.running_hours)} of running. ${sentence(change.reason)}`;
	}
	return reading.stage === 'learning' ? 'The sound bearing’s vibration is being learned. Run the machine as usual.' : '';
};

/** @type {(reading: Reading, action: Change | null) => string} */
const actionNote = (reading, action) => {
	if (!action || !(reading.acknowledged || action.seq === reading.seq)) return '';
	const note = `${capital(spaced(action.to))} by ${action.who} on ${moment(action.time)}${action.why ? `: “${action.why}”` : ''}.`;
	return action.seq === reading.seq ? `${note} That came after this reading, and left the stage ${action.stage}.` : note;
};

/** @type {(r: Reading) => HTMLElement} */
const runningTime = (r) =>
	figure('Running time', age(r.running_hours), `now ${spaced(r.condition).replace('sensor fault', 'unobserved')}`);

/**
 * @param {Status} status
 * @param {Bearing} bearing
 * @param {string} doubt
 * @param {Change | null | undefined} stageEvent
 */
export function showVerdict(status, bearing, doubt, stageEvent) {
	const { tone, title } = judge(status, bearing, doubt);
	const r = bearing.latest;
	byId('verdict').dataset.tone = tone;
	document.title = `${title} · ${bearing.name} · ${status.gateway}`;
	fill('headline', icon(tone), html('div', {}, html('p', {}, bearing.name), html('h1', {}, title)));
	const advice = r && status.advice[bearing.name];
	const cause = r?.cause ?? status.outage;
	const unseen = tone === 'unknown' || title === 'Sensor fault';
	const notes = [
		r && (unseen ? `The last known stage was ${r.stage}.` : stageReason(r, stageEvent)),
		cause && sentence(cause),
		r?.fault && r.onset_hours === null && `Impacts are heard at the ${spaced(r.fault)} line, though there is no alarm yet: watch the trend.`,
		r?.likely_source && `Of the bearings in alarm, inspect ${r.likely_source} first.`,
		r && actionNote(r, bearing.last_action),
	];
	fill('explanation', advice && html('p', { class: 'advice' }, advice), ...notes.map((note) => note && html('p', {}, note)));
	fill('figures', ...(r ? [...figures(r), runningTime(r)] : []));
}
