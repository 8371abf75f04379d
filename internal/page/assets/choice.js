// Keeps what the user has chosen to see in the address, so that it outlasts a reload and can be shared.

/** @typedef {{bearing: string, life: string, channel: string, hours: string}} Choice '' stands for the usual one. */

/** @type {() => Choice} */
export const chosen = () => {
	const query = new URLSearchParams(location.hash.slice(1));
	const [bearing, life, channel, hours] = ['bearing', 'life', 'channel', 'hours'].map((key) => query.get(key) ?? '');
	return { bearing, life, channel, hours };
};

/** @type {(changes: Partial<Choice>) => string} */
export const linkTo = (changes) => {
	const parts = Object.entries({ ...chosen(), ...changes }).filter(([, value]) => value);
	return `#${new URLSearchParams(parts)}`;
};

/** @type {(bearing: string) => string} */
export const folderOf = (bearing) => `bearings/${encodeURIComponent(bearing)}`;
