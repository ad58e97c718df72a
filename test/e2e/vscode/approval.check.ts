import { expect } from 'chai';
import { join } from 'node:path';
import { screenshot } from './chatView';
import { useVSCode } from './session';

const sql = (statement, more) => ({ call: 'run_sql', input: { sql: statement, ...more } });
const UPDATE =
  "UPDATE orders\n   SET status = 'shipped', note = '[a](https://example.com) **b** and some more words'\n WHERE id = 7;";
const IN_CHAT = { approval: { ask: 'chat', remember: true, each: true } };

describe('approval', () => {
  const code = useVSCode({ fixture: join(__dirname, 'approvals'), example: false });
  const link = (name) => code.chat.response().getByRole('link', { name, exact: true });
  const followup = (name) =>
    code.page.locator('.interactive-input-followups').getByText(name, { exact: true });
  const dialog = () => code.page.locator('.monaco-dialog-box');
  const runs = async () => (await code.call('seen')).runs;

  async function begin(question, replies, setup) {
    await code.call('newChat');
    await code.call('script', replies, setup);
    await code.chat.type(`@db ${question}`);
  }

  async function retry() {
    await code.chat.response().hover();
    await code.chat
      .response()
      .getByRole('button', { name: /^Retry/ })
      .first()
      .click();
  }

  it('in the chat goes call by call, with a follow-up, a typed reason and a link', async () => {
    const round = [sql(UPDATE, { database: 'shop' }), sql('DROP TABLE a'), sql('DROP TABLE b')];
    await begin('Tidy up', [round, 'Tidied.'], IN_CHAT);
    await code.chat.shows('2 more after it');
    await code.chat
      .response()
      .locator('.interactive-result-code-block')
      .getByText('orders')
      .waitFor();
    await screenshot(code.page, 'approval with code');
    await followup('Allow').click();
    await code.chat.shows('1 more after it');
    await code.chat.type('@db Skip: a is in use');
    await code.chat.shows(/Allow this tool call\?(?!.*more after)/);
    await link('Allow').click();
    await code.chat.shows('Tidied.');
    const seen = await code.call('seen');
    expect(seen.runs).to.deep.equal([UPDATE, 'DROP TABLE b']);
    expect(seen.requests[1]).to.include('They said: a is in use');
  });

  it('asks again on Retry, and for an old link', async () => {
    await begin('Delete it', [sql('DELETE FROM a'), 'Deleted.', 'Hello.'], IN_CHAT);
    await code.chat.shows('Allow this tool call?');
    await link('Allow').click();
    await code.chat.shows('Deleted.');
    await retry();
    await code.chat.shows('already run once');
    await screenshot(code.page, 'approval after Retry');

    await code.page.getByRole('link', { name: 'Allow', exact: true }).first().click();
    await code.chat.shows('That link is for an earlier question');
    await screenshot(code.page, 'approval after an old link');
    await code.chat.type('@db Say hello');
    await code.chat.shows(/already run once[^]*Hello\./);
    await screenshot(code.page, 'approval after Retry and another question');
    const seen = await code.call('seen');
    expect(seen.requests.at(-1)).to.include('has already run once').and.not.include('not run');
    expect(seen.runs).to.deep.equal(['DELETE FROM a']);
  });

  it('with no store asks again after a reload and Retry, and says that it may have run', async () => {
    const setup = { ...IN_CHAT, hasNoStore: true };
    await begin('Pay', [sql('UPDATE paid'), 'Paid once.'], setup);
    await code.chat.shows('Allow this tool call?');
    await link('Allow').click();
    await code.chat.shows('Paid once.');
    await code.reload('Paid once.');
    await code.call('script', ['Skipped it.'], setup);
    await code.chat.shows('Paid once.');
    await retry();
    await code.chat.shows('may have run');
    await screenshot(code.page, 'approval after a reload and Retry, with no store');
    await link('Skip').click();
    await code.chat.shows('Skipped it.');
    const seen = await code.call('seen');
    expect(seen.requests[0]).to.include('may have run');
    expect(seen.runs).to.deep.equal([]);
  });

  it('tells the model that a call ran or may have, after a reload during the answer', async () => {
    await begin('Pay', [sql('UPDATE lost'), ['Half an answer. ', { fault: 'stalled' }]], IN_CHAT);
    await code.chat.shows('Allow this tool call?');
    await link('Allow').click();
    await code.chat.response().getByText('Half an answer.').waitFor();
    await code.reload('UPDATE lost', 'checkpoint');
    await code.call('script', ['It did.'], IN_CHAT);
    await code.chat.type('@db Did it run?');
    await code.chat.shows('It did.');
    const [request] = (await code.call('seen')).requests;
    expect(request)
      .to.match(/has already run once|may have run|\[result\] 1/)
      .and.not.include('not run');
  });

  it('goes on after a reload, and knows a Retry and "Allow for this chat" after another', async () => {
    await begin('Insert one', [sql('INSERT INTO reloaded')], IN_CHAT);
    await code.chat.shows('Allow this tool call?');
    await code.reload('INSERT INTO reloaded', 'checkpoint');
    await code.call('script', ['Inserted once.'], IN_CHAT);
    await link('Allow for this chat').waitFor();
    await screenshot(code.page, 'approval after a reload');
    await link('Allow for this chat').click();
    await code.chat.shows('Inserted once.');
    expect(await runs()).to.deep.equal(['INSERT INTO reloaded']);

    await code.reload('Inserted once.');
    await code.call('script', ['Inserted again.', sql('INSERT INTO b'), 'No question.'], IN_CHAT);
    await code.chat.shows('Inserted once.');
    await retry();
    await code.chat.shows('already run once');
    expect(await runs()).to.deep.equal([]);
    await link('Allow for this chat').click();
    await code.chat.shows('Inserted again.');
    await code.chat.type('@db Another');
    await code.chat.shows('No question.');
    expect(await runs()).to.deep.equal(['INSERT INTO reloaded', 'INSERT INTO b']);
  });

  it('of a free-text pause is typed, after a reload and with no command', async () => {
    await begin('/table Count the rows', [], {});
    await code.chat.shows('Which table do you mean?');
    await code.reload('Which table do you mean?', 'checkpoint');
    await code.call('script', ['Seven rows.'], {});
    await code.chat.shows('Which table do you mean?');
    await code.chat.type('@db order items');
    await code.chat.shows('Seven rows.');
    expect((await code.call('seen')).requests[0]).to.include('The table is order items.');
  });

  it('with no state is a dialog', async () => {
    await begin('Update', [[sql(UPDATE), sql('DROP TABLE a')], 'One ran.'], {});
    await dialog().getByText('UPDATE orders').waitFor();
    await screenshot(code.page, 'approval in a dialog');
    await dialog().getByRole('button', { name: 'Allow' }).click();
    await dialog().getByText('DROP TABLE a').waitFor();
    await dialog().getByRole('button', { name: 'Cancel' }).click();
    await code.chat.shows('One ran.');
    expect(await runs()).to.deep.equal([UPDATE]);
  });

  it('in a dialog runs nothing on a space, and opens all of a long call', async () => {
    const long = `${"UPDATE t SET a = 'b';\n".repeat(35)}DELETE FROM t;`;
    await begin('Update', [sql(long), 'Read and allowed.'], {});
    await dialog().getByText('more characters').waitFor();
    await screenshot(code.page, 'a long call in a dialog');
    await code.page.keyboard.press('Space');
    const editor = code.page.locator('.editor-instance .monaco-editor').last();
    await editor.getByText('UPDATE').first().waitFor();
    await editor.click();
    await code.page.keyboard.press('Control+End');
    await editor.getByText('DELETE').waitFor();
    await screenshot(code.page, 'a long call in an editor');
    expect(await runs()).to.deep.equal([]);
    await code.page.locator('.notification-toast').getByRole('button', { name: 'Allow' }).click();
    await code.chat.shows('Read and allowed.');
    expect(await runs()).to.deep.equal([long]);
  });

  it('in a dialog can hold for the chat', async () => {
    const replies = [sql('DROP TABLE a'), sql('DROP TABLE b'), 'Both ran.'];
    await begin('Drop', replies, { approval: { remember: true } });
    await dialog().getByRole('button', { name: 'Allow for this chat' }).click();
    await code.chat.shows('Both ran.');
    expect(await runs()).to.have.length(2);
  });

  it("of a registered tool is VS Code's confirmation, once", async () => {
    await begin('Update', [sql(UPDATE), 'Confirmed.'], { registered: true });
    const allow = code.page.locator('.interactive-session').getByRole('button', { name: /^Allow/ });
    await allow.first().waitFor();
    await screenshot(code.page, 'approval by VS Code');
    expect(await runs()).to.deep.equal([]);
    await allow.first().click();
    await code.chat.shows('Confirmed.');
    expect(await runs()).to.deep.equal([UPDATE]);
  });

  it("of a registered tool is the state's if there is one, once", async () => {
    await begin('Update', [sql(UPDATE), 'Asked once.'], { ...IN_CHAT, registered: true });
    await code.chat.shows('Allow this tool call?');
    await code.chat.type('@db Allow.');
    await code.chat.shows('Asked once.');
    expect(await runs()).to.deep.equal([UPDATE]);
  });
});
