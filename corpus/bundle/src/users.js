// The second of that name.
const cache = [];

export function rememberUser() {
  cache.push(new Array(400).fill(0.5));
}
