import { expect } from 'chai';

/** All that the live trace serves of a chat's first turn: the page, the turn and its requests. */
export async function readLiveTrace(answerText) {
  const [link] = /http:[^>]+/.exec(answerText);
  async function get(path) {
    const response = await fetch(new URL(path, link));
    expect(response.status, path).to.equal(200);
    return response.text();
  }
  const turn = await get('turns/1');
  const requests = JSON.parse(turn).steps.flatMap(({ request }) => request ?? []);
  const others = ['', 'turns', ...new Set(requests.map((step) => `turns/1/${step}`))];
  return [turn, ...(await Promise.all(others.map(get)))].join('\n');
}
