import { createWebSocketInspector } from '@statelyai/inspect';
import { expect } from 'chai';
import { once } from 'node:events';
import { WebSocket, WebSocketServer } from 'ws';
import { createWebSocketReceiver } from 'xstate4-fixture';
import { approveTools, defineState } from '../../../src';
import { createXStateInspectBridge } from '../../../src/inspector';
import { until } from '../../support/browser';
import { chatWith, logged, patched, path, tool } from '../../support/chat';

const PATH = 'render request stream approveTools invokeTools rerender request stream note done';

/** A turn with custom states, in which every text is `secret`. */
function turnWith(inspect, secret = 'SECRET', last = secret) {
  const states = [
    approveTools({ ask: () => true }),
    defineState({ name: 'note', before: 'done', run: () => ({ data: secret }) }),
  ];
  const options = { prompt: secret, tools: [tool('ls', () => secret)], states, inspect };
  return chatWith([[secret, { call: 'ls', input: { secret } }], last], options).send(secret);
}

describe('an inspector', () => {
  let server;
  beforeEach(async () => {
    server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(server, 'listening');
  });
  afterEach(() => {
    for (const client of server.clients) client.terminate();
    server.close();
  });

  async function throughStately(...args) {
    const received = [];
    const connected = once(server, 'connection');
    const inspector = await patched(globalThis, { WebSocket }, async () => {
      const client = createWebSocketInspector({ url: `ws://127.0.0.1:${server.address().port}` });
      (await connected)[0].on('message', (data) => received.push(String(data)));
      await turnWith(client.inspect, ...args);
      return client;
    });
    await until(
      'the last state',
      () => received.some((text) => /"value":"(done|failed)"/.test(text)),
      5000,
    );
    inspector.stop();
    return received;
  }

  it('of @statelyai/inspect gets the chart and every state of a turn', async () => {
    let received;
    await logged(
      'log',
      async () => (received = (await throughStately()).map((text) => JSON.parse(text))),
    );
    const root = received.find(({ type, parentId }) => type === '@xstate.actor' && !parentId);
    expect(JSON.parse(root.definition).states).to.include.keys(
      'approveTools',
      'note',
      'invokeTools',
    );
    const snapshots = received.filter(
      ({ type, sessionId }) => type === '@xstate.snapshot' && sessionId === root.sessionId,
    );
    expect(snapshots.map(({ snapshot }) => snapshot.value).join(' ')).to.equal(PATH);
  });

  it('gets no text, not even in an error, and no more for long texts', async () => {
    const all = async (...args) => (await throughStately(...args)).join();
    await logged('log', async () => {
      const [short, long, failing] = [
        await all(),
        await all('SECRET '.repeat(5000)),
        await all('SECRET', new Error('SECRET')),
      ];
      expect(short + long + failing).not.to.include('SECRET');
      expect(long.length).to.be.closeTo(short.length, short.length / 50);
    });
  });

  it('of @xstate/inspect gets the chart and every state through the bridge', async () => {
    const connected = once(server, 'connection');
    const receiver = await patched(globalThis, { WebSocket }, () =>
      createWebSocketReceiver({ server: `127.0.0.1:${server.address().port}` }),
    );
    const events = [];
    receiver.subscribe((event) => events.push(event));
    const [socket] = await connected;
    const sent = [];
    await turnWith(
      createXStateInspectBridge((message) => (sent.push(message), socket.send(message))),
    );
    await until('the end', () => events.at(-1)?.type === 'service.stop', 5000);

    const [{ type, machine }] = events;
    const states = events
      .filter((event) => event.type === 'service.state')
      .map(({ state }) => state);
    expect([type, states.map(({ value }) => value).join(' ')]).to.deep.equal([
      'service.register',
      PATH,
    ]);
    expect(machine.transition('approveTools', 'cancel').value).to.equal('cancelled');
    expect(machine.resolveState(states[3]).matches('approveTools')).to.equal(true);
    expect(sent.join()).not.to.include('SECRET');
  });

  for (const [what, inspect] of Object.entries({
    throws: () => expect.fail('Broken'),
    rejects: async () => expect.fail('Broken'),
    'is an observer that throws': { next: () => expect.fail('Broken') },
  })) {
    it(`that ${what} never harms the turn, and is reported once`, async () => {
      const warnings = await logged('warn', async () =>
        expect(path((await turnWith(inspect)).record)).to.equal(PATH),
      );
      expect(warnings).to.have.length(1);
    });
  }
});
