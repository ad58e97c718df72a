// What storing chats costs. It runs in Node on the stand-in, and in a real extension host.
import { createConversation, defineTool, sendChatParticipantRequest } from '../../src';
import { Chat } from '../../src/hosts/Chat';
import { ChatList } from '../../src/hosts/storage/ChatList';
import { createScriptedModel } from '../../src/testing/scriptedModel';

const COUNT = 1000;
/** How many turns at each end of the chat are compared. */
const SAMPLE = 50;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function time(work, times = 1) {
  const samples = [];
  while (samples.length < times) {
    const start = performance.now();
    await work();
    samples.push(performance.now() - start);
  }
  return samples;
}

/** Gives a real turn's text and result again and again, so that a turn costs only its saving. */
async function createHandler() {
  const invoke = () => 'A line of a file.\n'.repeat(100);
  const tools = [defineTool({ name: 'read', description: 'Reads.', invoke })];
  const answer = 'A sentence of the answer. '.repeat(40);
  const model = createScriptedModel([{ call: 'read' }, answer]);
  const { result } = await createConversation(
    (request, context, _stream, token) =>
      sendChatParticipantRequest(request, context, { tools }, token).result,
    { model },
  ).send('Go');
  return { model, handler: (_request, _context, stream) => (stream.markdown(answer), result) };
}

/** Rows of a name and a figure. The heap is measured only where `gc` is exposed. */
export async function measureStorage(store) {
  const { handler, model } = await createHandler();
  const open = (id) => createConversation(handler, { store, id, model });
  const [short, long] = [open('short'), open('long')];
  await long.send('A question');
  // These turns are saved many at a time, which takes a busy editor minutes less.
  while (long.history.length < 2 * (COUNT - SAMPLE)) {
    const copies = Math.min(SAMPLE, COUNT - SAMPLE - long.history.length / 2) - 1;
    for (let turn = 0; turn < copies; turn++) long.history.push(...long.history.slice(0, 2));
    await long.send('A question');
  }
  // The two chats take turns, so that a busy moment falls on both.
  const saves = [[], []];
  for (let turn = 0; turn < SAMPLE; turn++) {
    for (const [index, chat] of [short, long].entries()) {
      saves[index].push(...(await time(() => chat.send('A question'))));
    }
  }
  const [first, last] = saves.map(median);
  const opens = await time(() => open('long').ready, 5);

  const scope = { view: 'bench' };
  const heaps = [];
  const startChat = (index) =>
    new Chat(handler, { store, scope, id: `chat${index}`, model }).send(`Question ${index}`);
  for (let count = SAMPLE; count <= COUNT; count += SAMPLE) {
    await Promise.all(Array.from({ length: SAMPLE }, (_, index) => startChat(count - index)));
    if (globalThis.gc && (count === 100 || count === COUNT)) {
      heaps.push((gc(), process.memoryUsage().heapUsed / 2 ** 20));
    }
  }
  const [unindexed, ...lists] = await time(() => new ChatList(store, scope).list(), 6);
  return [
    ['Saving one of the first 50 turns, ms', first],
    ['Saving one of the last 50 of 1,000 turns, ms', last],
    ['The last over the first', last / first],
    ['Opening a chat of 1,000 turns, ms', median(opens)],
    ['Listing 1,000 chats, ms', median(lists)],
    ['The same, with the index of titles missing, ms', unindexed],
    ...(heaps.length
      ? [['Growth of the heap over 900 closed chats, MB', heaps[1] - heaps[0]]]
      : []),
  ];
}
