// Words numbers, times and the daemon's names for people.

/** @type {(value: number, digits?: number) => string} */
export const rounded = (value, digits = 3) => value.toLocaleString('en', { maximumSignificantDigits: digits });

/** @type {(hours: number) => string} */
export const age = (hours) => `${hours.toLocaleString('en', { maximumFractionDigits: hours < 1 ? 2 : 1 })}\u00a0h`;

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(clause: string) => string} */
export const sentence = (clause) => `${capital(clause)}.`;

/** @type {(name: string) => string} */
export const spaced = (name) => name.replaceAll('_', ' ');

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

/** @type {(time: string | number) => string} */
export const moment = (time) => dates.format(new Date(time));

/** @type {(seconds: number) => string} */
export const duration = (seconds) => {
	if (seconds < 120) return `${Math.floor(seconds)} s`;
	return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
};
