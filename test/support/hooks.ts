import { expect } from 'chai';
import { host } from '../../src/testing';
import { models, removeFolders } from './chat';

const unhandled = [];
process.on('unhandledRejection', (reason) => unhandled.push(reason));

export const mochaHooks = {
  // A turn can swallow a model's rejection, so every request of every test is accounted for here.
  async afterEach() {
    await new Promise(setImmediate);
    const problems = models.splice(0).flatMap((model) => model.problems);
    host.reset();
    removeFolders();
    expect(problems, 'invalid requests').to.deep.equal([]);
    expect(unhandled.splice(0), 'unhandled rejections').to.deep.equal([]);
  },
};
