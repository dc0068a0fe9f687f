export default function (handlers = []) {
  return { handlers, on: (name, handler) => handlers.push(handler) };
}
