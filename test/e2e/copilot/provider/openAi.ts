// What OpenAI's two protocols share.
import { dataItem } from '../items';
import { demand, Refusal } from './Refusal';

export const errorBody = ({ message, code }) => ({
  error: { message, type: 'invalid_request_error', param: null, code },
});

export const tooLong = (tokens, window) =>
  new Refusal(
    `This model's maximum context length is ${window} tokens. However, your messages resulted ` +
      `in ${tokens} tokens. Please reduce the length of the messages.`,
    'context_length_exceeded',
  );

export function fromDataUrl(url) {
  const [, type, base64] = /^data:([^;]+);base64,(.*)$/s.exec(url) ?? [];
  const item = type && dataItem(type, Buffer.from(base64, 'base64'));
  demand(item?.is, 'You uploaded an unsupported image.', 'invalid_image_format');
  return item;
}

export function parseArguments(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal('The arguments of a function call must be a string of JSON.');
  }
}
