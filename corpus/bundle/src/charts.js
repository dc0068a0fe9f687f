// This file becomes a chunk of its own, which exports its list.
export const drawnPoints = [];

export function drawChart() {
  drawnPoints.push(new Array(500).fill(0.5));
}
