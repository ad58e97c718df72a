import { expect } from 'chai';
import { chatWith, PROTOCOLS } from './wire';

const options = ({ tool }) => ({ tools: [tool('look')] });

describe("a turn's usage", () => {
  for (const protocol of PROTOCOLS) {
    it(`equals the server's figures on ${protocol}`, async () => {
      const chat = await chatWith({ protocol, replies: [{ call: 'look' }, 'Ok.'], options });
      const { record, arrived } = await chat.ask('Look');
      const [first, second] = arrived.map(({ usage }) => usage);
      expect(record.rounds.map(({ usage }) => usage)).to.deep.equal([first, second]);
      expect(record.usage).to.deep.equal({
        input: first.input + second.input,
        output: first.output + second.output,
        cached: first.cached + second.cached,
      });
    });

    it(`is an estimate where the server gives none on ${protocol}`, async () => {
      const chat = await chatWith({ protocol, replies: ['All is well.'], usage: false });
      const { record } = await chat.ask('How are things?');
      expect(record.usage.estimated).to.equal(true);
      expect(Math.min(record.usage.input, record.usage.output)).to.be.above(0);
    });
  }
});
