// Says how each bearing is, and why.

/** @import {Bearing, Change, Detail, Reading, Status} from './web/types.js' */
/** @import {Child, Tone} from './web/dom.js' */
import { linkTo } from './choice.js';
import { beginningOf, storyOf } from './story.js';
import { byId, fill, html, icon, tell } from './web/dom.js';
import { eventTitle, signature } from './web/events.js';
import { figure, figures, inAlarm, tones } from './web/reading.js';
import { age, capital, counted, moment, rounded, sentence, spaced } from './web/words.js';

/** @typedef {{tone: Tone, title: string}} Verdict */

/** @type {(status: Status, r: Reading | null) => boolean} */
const isBlind = (status, r) => status.outage !== null || r?.condition === 'sensor_fault';

/**
 * An alarm stands whatever else is wrong. Health is shown only while it is being measured.
 * @param {Status} status
 * @param {Bearing} bearing
 * @param {string} doubt Why the readings are out of date, or ''.
 * @returns {Verdict}
 */
function judge(status, { latest: r, resting }, doubt) {
	if (!r) return { tone: 'unknown', title: doubt || 'No reading yet' };
	const tone = tones[r.stage];
	const stage = capital(r.stage);
	if (doubt) return inAlarm(r) ? { tone, title: `${stage} when last read` } : { tone: 'unknown', title: doubt };
	if (isBlind(status, r)) {
		return inAlarm(r) ? { tone, title: `${stage} with a sensor fault` } : { tone: 'fault', title: 'Sensor fault' };
	}
	if (r.faulty_channels > 0 && !inAlarm(r)) {
		return { tone: 'fault', title: `${stage}, ${counted(r.faulty_channels, 'sensor')} out` };
	}
	const condition = r.condition === 'running' || resting ? '' : `, ${spaced(r.condition)}`;
	return { tone, title: `${stage}${condition}${r.acknowledged ? ' (acknowledged)' : ''}` };
}

/**
 * @param {Status} status
 * @param {Bearing | undefined} shown
 * @param {string} doubt
 */
export function showBearings(status, shown, doubt) {
	byId('bearings').hidden = status.bearings.length === 1 && shown !== undefined;
	fill('bearings', ...status.bearings.map((bearing) => {
		const { tone, title } = judge(status, bearing, doubt);
		const href = linkTo({ bearing: bearing.name, life: '', channel: '' });
		return html('a', { href, 'data-key': bearing.name, 'aria-current': String(bearing === shown) },
			icon(tone), html('span', {}, bearing.name, html('small', {}, title)));
	}));
}

/**
 * @typedef {object} Card
 * @property {string} subject
 * @property {Verdict} verdict
 * @property {string} advice
 * @property {HTMLElement[]} figures
 * @property {Child[]} notes
 * @property {Change | undefined} beginning That of the stage.
 * @property {Child} link To another life.
 */

/** @type {(status: Status, card: Card) => void} */
const showCard = (status, { subject, verdict: { tone, title }, advice, figures, notes, beginning, link }) => {
	byId('verdict').dataset.tone = tone;
	document.title = `${title} · ${subject} · ${status.gateway}`;
	fill('headline', icon(tone), html('div', {}, html('p', {}, subject), html('h1', {}, title)));
	tell('advice', advice);
	fill('figures', ...figures);
	fill('explanation', ...[...notes, link].map((note) => note && html('p', {}, note)));
	// The reason has the figures of its own time, which must not pass for the present ones.
	byId('beginning').hidden = !beginning;
	if (!beginning) return;
	const { to, time, running_hours: hours, reason } = beginning;
	fill('since', `${capital(to)} since ${moment(time)}, at ${age(hours)}: see why`);
	fill('reason', `At that time, ${reason}.`);
};

/** @type {(bearing: Bearing, life: string, text: string) => HTMLElement} */
const lifeLink = ({ name }, life, text) =>
	html('a', { href: linkTo({ bearing: name, life }), 'data-key': 'life' }, text);

/** @type {(action: Change) => string} */
const actionNote = (action) => `${eventTitle(action)} on ${moment(action.time)}. ${signature(action)}.`;

/**
 * A rest says nothing of the bearing, so the figures of its last run stand meanwhile.
 * @type {(bearing: Bearing, now: Reading, last: Reading | null | undefined) => Reading}
 */
const measured = ({ resting }, now, last) => {
	if (!last && now.condition === 'stopped') return { ...now, rms_g: null, level_ratio: null, iso_zone: null };
	if (!last || (now.condition === 'running' && now.rms_g !== null)) return now;
	const turning = now.condition === 'off_speed' && !resting && now.rms_g !== null;
	const { rms_g, level_ratio, iso_zone } = turning ? now : last;
	const estimate = now.rul_hours === null && now.stage === last.stage ? last : now;
	const { hi, hi_threshold, time } = last;
	return { ...estimate, fault: now.fault, time, hi, hi_threshold, rms_g, level_ratio, iso_zone };
};

/** @type {(r: Reading) => HTMLElement} */
const progress = ({ learning_progress: fraction }) => {
	const shown = figure('Learning', `${Math.floor(100 * fraction)}%`);
	shown.lastChild?.appendChild(html('progress', { value: fraction, 'aria-label': 'Learning' }));
	return shown;
};

/** @type {(bearing: Bearing, r: Reading) => string} */
const motion = ({ resting }, { condition, rpm }) => {
	if (condition === 'sensor_fault') return 'now unobserved';
	if (resting) return condition === 'stopped' ? 'now at rest' : 'now moving';
	return `now ${spaced(condition)}${rpm ? ` at ${rounded(rpm)} rpm` : ''}`;
};

/** @type {(bearing: Bearing, r: Reading, last: Reading | null | undefined) => HTMLElement[]} */
const liveFigures = (bearing, r, last) => {
	const shown = measured(bearing, r, last);
	const held = shown.rms_g !== null && shown.rms_g !== r.rms_g && !bearing.resting;
	return [
		...(r.stage === 'learning' ? [progress(r)] : []),
		...figures(shown, held ? `in its last run, ${moment(shown.time)}` : ''),
		figure('Running time', age(r.running_hours), motion(bearing, r)),
	];
};

/** @type {(status: Status, bearing: Bearing, r: Reading, detail: Detail | undefined) => Child[]} */
const notesOn = (status, bearing, r, detail) => {
	const { resting, notices, last_action: action } = bearing;
	const cause = (resting && r.faulty_channels === 0 ? null : r.cause) ?? status.outage;
	const ack = r.acknowledged && storyOf(detail).find(({ changed }) => changed === 'ack');
	const justActed = action?.seq === r.seq && !(ack && action.changed === 'ack');
	return [
		cause && sentence(r.condition === 'stopped' ? `now that it is stopped, ${cause}` : cause),
		r.likely_source && `Of the bearings in alarm, inspect ${r.likely_source} first.`,
		...(notices ?? []),
		ack && actionNote(ack),
		justActed && actionNote(action),
	];
};

/**
 * @param {Status} status
 * @param {Bearing} bearing
 * @param {string} doubt
 * @param {Detail | undefined} detail That of the present life, once it is loaded.
 */
export function showVerdict(status, bearing, doubt, detail) {
	const { name, latest: r } = bearing;
	const unseen = r && !inAlarm(r) && (doubt || isBlind(status, r));
	const before = detail?.lives.at(-2)?.number;
	showCard(status, {
		subject: name,
		verdict: judge(status, bearing, doubt),
		// "No action is needed" holds only while the bearing is watched.
		advice: unseen && r.condition !== 'sensor_fault' ? '' : bearing.advice,
		figures: r ? liveFigures(bearing, r, detail?.last_running) : [],
		notes: [
			unseen && `The last known stage was ${r.stage}.`,
			...(r ? notesOn(status, bearing, r, detail) : [status.outage && sentence(status.outage)]),
		],
		beginning: r && !unseen ? beginningOf(detail, r.stage) : undefined,
		link: before !== undefined && lifeLink(bearing, `${before}`, `Open life ${before}, which came before this one`),
	});
}

/**
 * @param {Status} status
 * @param {Bearing} bearing
 * @param {string} doubt
 * @param {Detail} detail
 * @param {Change} end The reset that ended it.
 */
export function showEndedLife(status, bearing, doubt, detail, end) {
	const last = detail.last_running;
	showCard(status, {
		subject: `${bearing.name}, life ${detail.life}`,
		verdict: { tone: 'unknown', title: eventTitle(end) },
		advice: '',
		// Nothing is left of it, so the hours are left out.
		figures: last ? [...figures(last).slice(1), figure('Running time', age(last.running_hours))] : [],
		notes: [`It ended ${end.from} on ${moment(end.time)}. ${signature(end)}. The figures are its last.`],
		beginning: beginningOf(detail, end.from),
		link: lifeLink(bearing, '', `Back to the present life: ${judge(status, bearing, doubt).title}`),
	});
}
