// A reporter for Node's test runner that fails the run if a test is skipped for any reason but these.
export const reasons = {
  noPublicSamples: "other projects' samples are not beside the checkout",
  addressSpace: 'sanitizers reserve terabytes',
  notRoot: 'it needs root',
  noPerfEvents: 'this kernel does not let perf record',
  noCoreFiles: "this system does not write a core file into the program's folder",
};

export default async function* unexpectedSkips(events) {
  for await (const { type, data } of events) {
    if (type !== 'test:pass' || !data.skip || Object.values(reasons).includes(data.skip)) continue;
    process.exitCode = 1;
    yield `unexpected skip: ${data.name} (${data.skip})\n`;
  }
}
