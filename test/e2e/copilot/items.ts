// A request, as it was passed to `sendRequest` or as it arrived by any protocol, is a list of items:
//   { role, text }
//   { role: 'user', data: 'image/png', is: 'image/png', size }    `is` is what the bytes are
//   { role: 'assistant', thinking, signature }
//   { role: 'assistant', call: 'name', id, input }
//   { role: 'user', result: 'text', id }                          its images follow it as items

const MAGIC = {
  'image/png': '\x89PNG',
  'image/jpeg': '\xff\xd8\xff',
  'image/gif': 'GIF8',
  'image/webp': 'RIFF',
  'application/pdf': '%PDF',
};

export function dataItem(data, bytes) {
  const start = Buffer.from(bytes.subarray(0, 4)).toString('latin1');
  const is = Object.keys(MAGIC).find((type) => start.startsWith(MAGIC[type]));
  return { role: 'user', data, is, size: bytes.length };
}

export function lineOf(item) {
  if ('call' in item) return `assistant: [call ${item.call} ${JSON.stringify(item.input)}]`;
  if ('result' in item) return `user: [result] ${item.result}`;
  if ('thinking' in item) return `assistant: [thinking${item.signature ? ', signed' : ''}]`;
  return `${item.role}: ${item.data ? `[${item.data}]` : item.text}`;
}

/**
 * The start of each line that was sent and did not arrive, whole and in its order. Copilot may join
 * texts and trim their ends, and it passes reasoning on only where the protocol has a place for it.
 */
export function lost(sent, arrived) {
  const content = (item) => ('text' in item ? item.text : (item.result ?? lineOf(item))).trim();
  const whole = arrived.items.map(content).join('\n');
  let from = 0;
  return sent.items.flatMap((item) => {
    if ('thinking' in item) return [];
    const at = whole.indexOf(content(item), from);
    if (at < 0) return [lineOf(item).slice(0, 100)];
    from = at + content(item).length;
    return [];
  });
}
