// Tells what has happened in a life, from its events.

/** @import {Change, Detail} from './web/types.js' */
import { empty, fill, html } from './web/dom.js';
import { eventRow } from './web/events.js';
import { age, moment } from './web/words.js';

const alarmKinds = ['stage', 'fault', 'likely_source', 'ack', 'reset'];

/**
 * Returns the events, the newest first. The change of stage that comes with a reset is left out: it is no verdict.
 * @type {(detail: Detail | undefined) => Change[]}
 */
export const storyOf = (detail) => {
	const events = detail?.events ?? [];
	const resets = new Set(events.filter(({ changed }) => changed === 'reset').map(({ time }) => time));
	return events.filter(({ changed, who, time }) => !(changed === 'stage' && who && resets.has(time)));
};

/**
 * Returns the event that began a stage. An alarm that came in a life which was undone still stands.
 * @type {(detail: Detail | undefined, stage: string) => Change | undefined}
 */
export const beginningOf = (detail, stage) => {
	const changes = storyOf(detail).filter(({ changed }) => changed === 'stage');
	const own = changes.find(({ life }) => life === detail?.life);
	return own?.to === stage ? own : changes.find(({ to }) => to === stage);
};

/** @param {Detail} detail */
export function showEvents(detail) {
	/** @type {(change: Change) => HTMLElement} */
	const row = (change) => {
		const own = change.life === detail.life;
		return eventRow(change, moment(change.time), own ? `at ${age(change.running_hours)}` : `life ${change.life}`);
	};
	/** @type {(changes: Change[] | undefined, none: string) => HTMLElement} */
	const list = (changes, none) => (changes ? html('ul', { class: 'rows' }, ...changes.map(row)) : empty(none));
	const { alarms, others } = Object.groupBy(storyOf(detail),
		({ changed }) => (alarmKinds.includes(changed) ? 'alarms' : 'others'));
	fill('events', list(alarms, 'There has been no alarm.'));
	fill('other-events', list(others, 'There have been none.'));
}
