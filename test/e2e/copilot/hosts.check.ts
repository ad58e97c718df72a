import { expect } from 'chai';
import { addModels, inHost, PROTOCOLS, writeFiles } from './wire';

const findResults = ({ items }) => items.flatMap(({ result }) => result ?? []);

const chooseGuideModel = (id) =>
  inHost(
    ({ vscode, given }) =>
      vscode.workspace.getConfiguration().update('workspace-guide.model', given, true),
    id,
  );

describe("the packed example's handler behind its tool, through Copilot", () => {
  after(() => chooseGuideModel(''));

  for (const protocol of PROTOCOLS) {
    it(`answers an outer model, with its history and attachments, on ${protocol}`, async () => {
      const [, attached] = writeFiles({
        'notes.txt': 'The word is heron.',
        'b.txt': 'Kingfisher.',
      });
      const guideReplies = [
        { call: 'guide_read_file', input: { path: 'notes.txt' } },
        'It is heron.',
        'As I read before.',
      ];
      function outerReply(request) {
        const [first, second] = findResults(request);
        if (!first) return { call: 'guide_ask', input: { question: 'Which word?' } };
        if (second) return 'Retold.';
        const conversation = /pass conversation "(\w+)"/.exec(first)[1];
        return { call: 'guide_ask', input: { question: 'Sure?', files: ['b.txt'], conversation } };
      }
      const [guide, outer] = await addModels([
        { protocol, replies: guideReplies },
        { protocol, replies: outerReply },
      ]);
      await chooseGuideModel(guide.id);

      const text = await inHost(async ({ vscode, lib, modelOf, given }) => {
        const tools = vscode.lm.tools.filter(({ name }) => name === 'guide_ask');
        return (await lib.runTurn({ model: modelOf(given), question: 'Ask.', tools })).text;
      }, outer.id);

      expect([text, guide.problems, outer.problems]).to.deep.equal(['Retold.', [], []]);
      const [first, second] = findResults(outer.requests[2]);
      expect(first).to.match(/^It is heron\.\n/);
      expect(second).to.include('As I read before.').and.include(`References:\n- ${attached}`);
      expect(guide.requests).to.have.length(3);
      expect(findResults(guide.requests[2])).to.deep.equal(['The word is heron.']);
      expect(guide.requests[2].lines.join('\n')).to.include('Kingfisher.').and.include('Sure?');
    });
  }

  it('hides the tool from a handler that offers all of lm.tools', async () => {
    const [model] = await addModels([{ replies: ['Hello.'] }]);
    await inHost(async ({ vscode, lib, given }) => {
      async function handler(request, _context, stream, token) {
        const messages = [vscode.LanguageModelChatMessage.User(request.prompt)];
        const options = { tools: vscode.lm.tools.filter(({ name }) => name.startsWith('guide_')) };
        const response = await request.model.sendRequest(messages, options, token);
        for await (const text of response.text) stream.markdown(text);
      }
      const model = () => lib.selectModel({ needs: ['tools'], prefer: { id: given } });
      const tool = lib.defineParticipantTool({
        name: 'guide_ask',
        description: '.',
        handler,
        model,
      });
      await tool.invoke({ input: { question: 'Hi' } });
    }, model.id);
    expect(JSON.stringify(model.requests[0].body.tools))
      .to.include('guide_search')
      .and.not.include('guide_ask');
  });
});
