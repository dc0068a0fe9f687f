const cache = [];

export function rememberOrder() {
  cache.push(new Array(300).fill(0.5));
}
