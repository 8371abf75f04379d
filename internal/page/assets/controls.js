// Lets the user choose the life, the time and the channel.

/** @import {Bearing, Life} from './web/types.js' */
import { chosen, linkTo } from './choice.js';
import { byId, fill, html } from './web/dom.js';

const ranges = [['', 'all of it'], ['720', 'last 30 days'], ['168', 'last 7 days'], ['24', 'last 24 hours']];

/**
 * The first option is the usual one. A choice that only a link has made gets an option too.
 * @param {string} bearing
 * @param {'life' | 'hours' | 'channel'} key
 * @param {string[][]} options Each is a value and its text.
 * @param {(value: string) => string} name
 */
function offer(bearing, key, options, name) {
	const select = /** @type {HTMLSelectElement} */ (byId(`choose-${key}`));
	const value = chosen()[key] || options[0][0];
	const all = options.some(([known]) => known === value) ? options : [...options, [value, name(value)]];
	fill(select.id, ...all.map(([known, text]) => html('option', { value: known }, text)));
	// Setting it would undo a move within the open list.
	if (select.value !== value) select.value = value;
	select.onchange = () => location.assign(linkTo({ bearing, [key]: select.value }));
	select.closest('label')?.toggleAttribute('hidden', key === 'life' && all.length === 1);
}

/**
 * @param {Bearing} bearing
 * @param {Life[]} lives
 */
export function showControls({ name, life, channel_numbers: channels }, lives) {
	const ended = lives.filter(({ end }) => end).map(({ number }) => [`${number}`, `${number}, ended`]).reverse();
	offer(name, 'life', [['', `${life}, the present`], ...ended], String);
	offer(name, 'hours', ranges, (hours) => `last ${hours} hours`);
	offer(name, 'channel', channels.map((number) => [`${number}`, `${number}`]), String);
}
