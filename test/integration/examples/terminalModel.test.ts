import { expect } from 'chai';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { connect } from '../../../examples/terminalModel';
import { rejection } from '../../support/chat';

const answer = (tokens) => [
  200,
  { choices: [{ message: { content: 'Hi' } }], usage: { prompt_tokens: tokens } },
];
const refuse = (status, message) => [status, { error: { message } }];

describe("the terminal's real model", () => {
  let server;
  afterEach(() => server.close().closeAllConnections());

  /** A server with one model. `complete` gives the status and the body for a request. */
  async function serve(complete = ({ tools }) => answer(tools ? 80 : 10)) {
    server = createServer(async (request, response) => {
      const [status, body] = request.url.endsWith('/models')
        ? [200, { data: [{ id: 'tiny:latest' }] }]
        : complete(await json(request));
      response.writeHead(status).end(JSON.stringify(body));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { url: `http://127.0.0.1:${server.address().port}/v1/`, model: 'tiny', window: 3000 };
  }
  const complaint = async (settings) => (await rejection(connect(settings))).message;

  it('is found without the tag that Ollama adds to its name', async () => {
    expect(await connect(await serve())).to.include({ id: 'tiny', maxInputTokens: 3000 });
  });

  it('says to start a server that is down', async () => {
    const settings = await serve();
    await once(server.close(), 'close');
    expect(await complaint(settings)).to.match(/^Nothing answers at .* Start the server/);
  });

  it('lists the models when the name is wrong', async () => {
    expect(await complaint({ ...(await serve()), model: 'huge' })).to.equal(
      'The server has no model "huge". Give --model one of these: tiny:latest',
    );
  });

  it('says so when the server refuses tools', async () => {
    const settings = await serve(({ tools }) =>
      tools ? refuse(400, 'tiny does not support tools') : answer(10),
    );
    expect(await complaint(settings)).to.match(/does not support tools\nChoose a model/);
  });

  it('says so when the server drops tools in silence', async () => {
    expect(await complaint(await serve(() => answer(10)))).to.include('template leaves them out');
  });

  it('says where a key goes', async () => {
    expect(await complaint(await serve(() => refuse(401, 'No key')))).to.include('MODEL_API_KEY');
  });
});
