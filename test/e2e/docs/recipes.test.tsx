import { expect } from 'chai';
import * as vscode from 'vscode';
import { approveTools, sendChatParticipantRequest } from '../../../src';
import { createConversation, host } from '../../../src/testing';
import { callsOf, chatWith, result, scripted, statuses, tool } from '../../support/chat';
import { answered, asked } from '../../support/history';
import { memoryTree, renderMessages } from '../../support/render';
import { sample, SAMPLES } from './samples';

describe('the recipe for', () => {
  it('approval asks only about what is risky', async () => {
    const asked = [];
    host.answerDialogs(({ detail }) => void asked.push(detail));
    const calls = ['git status', 'git status; rm -rf .'].map((command) => ({
      call: 'run_command',
      input: { command },
    }));
    const { record } = await chatWith([calls, 'Done.'], {
      tools: [tool('run_command')],
      states: [sample('approval')],
    }).send('Go');
    expect([statuses(record), asked]).to.deep.equal([
      ['ok', 'rejected'],
      ['"command": "git status; rm -rf ."'],
    ]);
  });

  it('validating sends an answer back', async () => {
    const chat = chatWith(['Sure!', 'See https://example.com.'], { states: [sample('mustCite')] });
    await chat.send('Go');
    expect(chat.requests[1].lines.at(-1)).to.include('Link to your source.');
  });

  it('redaction keeps a key from the model and the record', async () => {
    const chat = chatWith([{ call: 'env' }, 'Done.'], {
      tools: [tool('env', () => 'KEY=sk-abcdefghijklmnopqrstu')],
      states: [sample('redact')],
    });
    expect(callsOf((await chat.send('Go')).record)[0].result).to.equal('KEY=[redacted]');
    expect(chat.requests[1].text).not.to.include('sk-');
  });

  it('a cheaper model switches after the first round', async () => {
    host.addModel(scripted([{ call: 'ls' }, 'Cheap.'], { family: 'gpt-4o-mini' }));
    const { text, record } = await chatWith([{ call: 'ls' }], {
      tools: [tool('ls')],
      states: [sample('cheaper')],
    }).send('Go');
    expect([text, record.decisions.length]).to.deep.equal(['Cheap.', 1]);
  });

  it('a sub-agent keeps its own rounds out of the outer turn', async () => {
    const model = scripted([
      { call: 'research', input: { task: 'Find it' } },
      ['Looking.', { call: 'ls' }],
      'In src.',
      'It is in src.',
    ]);
    const { record } = await chatWith([], {
      model,
      tools: [sample('researcher')([tool('ls')])],
    }).send('Where?');
    expect(callsOf(record).map(({ result }) => result)).to.deep.equal(['In src.']);
    expect(model.requests[1].lines.at(-1)).to.equal('user: Find it');
    expect(model.requests[3].text).not.to.include('ls result');
  });

  it('typed output gives data', async () => {
    const model = scripted([
      { call: 'final_answer', input: { subject: 'Drop v1', breaking: true } },
    ]);
    host.addModel(model);
    expect(await sample('nameChange')('- v1')).to.equal('Drop v1 (breaking)');
  });

  it('approval in the chat writes after Allow', async () => {
    const write = tool('write_file');
    const { requestHandler, followupProvider } = sample('register')([write], host.createMemento());
    const model = scripted([{ call: 'write_file' }, 'Written.']);
    const chat = createConversation(requestHandler, { model, followupProvider });
    const [allow] = (await chat.send('Write it')).followups;
    expect([
      write.runs.length,
      (await chat.send(allow.prompt)).text,
      write.runs.length,
    ]).to.deep.equal([0, 'Written.', 1]);
  });

  it('describing a call shows what the manual says', async () => {
    const chat = chatWith([{ call: 'migrate', input: { sql: 'DROP TABLE birds' } }], {
      tools: [sample('migrate')],
      states: [approveTools({ ask: 'chat' })],
    });
    const { output } = SAMPLES.find(({ code }) => code.includes('export const migrate'));
    expect((await chat.send('Go')).text.trim()).to.equal(output);
  });

  it("a question of one's own goes on with the choice", async () => {
    const chat = chatWith(['Deployed.'], {
      states: [sample('whichTarget')],
    });
    await chat.send('Ship it');
    await chat.send('Staging');
    expect(chat.requests[0].lines).to.deep.equal(['user: Ship it', 'user: Deploy to Staging.']);
  });

  it('a fallback finishes the turn, or a state before failed ends it', async () => {
    const states = [sample('fallback'), sample('outOfQuota')];
    expect((await chatWith([{ fault: 'quota' }], { states }).send('Go')).text).to.include(
      'used up',
    );
    host.addModel(scripted(['Mini.'], { family: 'gpt-4o-mini' }));
    expect((await chatWith([{ fault: 'quota' }], { states }).send('Go')).text).to.match(/Mini\.$/);
  });

  it('data counts turns from its initial value', async () => {
    const chat = chatWith(() => 'Ok', { states: [sample('countTurns')] });
    await chat.send('One');
    expect((await chat.send('Two')).record.decisions[0].data).to.equal('{"turns":2}');
  });

  it('a jump sends the model back until it has run the tests', async () => {
    const chat = chatWith(['Done.', { call: 'run_tests' }, 'They pass.'], {
      tools: [tool('run_tests')],
      states: [sample('mustTest')],
    });
    expect((await chat.send('Fix it')).text).to.match(/They pass\.$/);
    expect(chat.requests[1].lines.at(-1)).to.include('Run the tests before you answer.');
  });

  it('a conversation from code sends the first turn with the second', async () => {
    const model = scripted(['Two problems.', 'The first.']);
    host.addModel(model);
    const handler = (request, context, stream, token) => {
      const responseStreamOptions = { stream, responseText: true };
      return sendChatParticipantRequest(request, context, { responseStreamOptions }, token).result;
    };
    expect(await sample('review')(handler, host.createMemento())).to.equal('The first.');
    expect(model.requests[1].lines).to.include('assistant: Two problems.');
  });

  it('replay notices another flow, and not another prompt', async () => {
    const { record } = await chatWith(['Sure!'], { prompt: 'Be brief.' }).send('Go');
    const assertSameFlow = sample('assertSameFlow');
    await assertSameFlow(record, { prompt: 'Be thorough.' });
    const error = await assertSameFlow(record, { states: [sample('mustCite')] }).catch((e) => e);
    expect(error?.message).to.include('reviewAnswer');
  });

  it('a participant in the README answers', async () => {
    sample('activate')(host.createContext());
    const chat = createConversation(host.handlerOf('my-extension.cat'), {
      model: scripted(['Meow.']),
    });
    expect((await chat.send('Hi')).text).to.equal('Meow.');
  });
});

describe('the output of an element in the manual', () => {
  for (const { code, file, output } of SAMPLES.filter(
    ({ page }) => page === 'docs/reference/elements.md',
  )) {
    const [, name] = /export const (\w+)/.exec(code) ?? [];
    if (!name) continue;
    it(`is what ${name} renders`, async () => {
      const at = memoryTree({
        app: {
          src: {
            'main.ts': 'import { add } from "./add";\nconsole.log(add(1, 2));\nexport {};',
            'add.ts': '',
          },
          'README.md': '',
          'debug.log': '',
        },
      });
      host.addTool({ name: 'count_tabs', invoke: () => result('3 tabs are open.') });
      const inputs = {
        uri: at('/app/src/main.ts'),
        root: at('/app'),
        history: [asked('Who are you?'), answered('A cat.')],
        call: new vscode.LanguageModelToolCallPart('call_1', 'count_tabs', {}),
        request: {},
      };
      const { messages, texts } = await renderMessages(require(file)[name](inputs));
      const roles = ['system', 'user', 'assistant', 'tool'];
      expect(
        messages.map(({ role }, i) => `[${roles[role]}]\n${texts[i].trimEnd()}`).join('\n'),
      ).to.equal(output);
    });
  }
});
