import type * as vscode from 'vscode';
import { ReturnedStream } from './observers/ReturnedStream';
import { getSentRequest } from './pause/answer';
import { ASKS_IN_DIALOG } from './pause/dialog';
import { isOwnParticipantTool } from '../tools/traits';
import { checkArguments } from './checkOptions';
import { findParent, presumeParent } from './findParent';
import { REAL_EFFECTS } from './realEffects';
import { resumeIfChosen } from './pause/resume';
import type { ChatHandlerResult, OptionsFor } from './options';
import { toChatResult, toInterrupted, toStored } from './result';
import { runChart } from './runChart';
import { runChildTurn } from './runChildTurn';
import type { Turn, TurnInput } from './Turn';
import { findHost } from './TurnHost';

/** The work of `sendChatParticipantRequest`. */
export function startParticipantTurn<Props>(
  request: Pick<vscode.ChatRequest, 'prompt'> & Partial<vscode.ChatRequest>,
  context: Partial<vscode.ChatContext>,
  options: OptionsFor<Props>,
  token: vscode.CancellationToken,
): ChatHandlerResult {
  const stream = new ReturnedStream();
  const start = async (): Promise<vscode.ChatResult> => {
    const checked = checkArguments(request, options, token);
    const history = context?.history ?? [];
    const host = findHost(
      getSentRequest(request),
      history,
      checked.responseStreamOptions?.stream,
      token,
    );
    const input = {
      request: request as vscode.ChatRequest,
      history,
      options: checked,
      effects: REAL_EFFECTS,
      host,
      canPause: true,
    };
    const onStart = (turn: Turn): void => {
      const getRecord = () => toStored({ turn, record: toInterrupted(turn), progress: {} });
      if (!turn.input.parent?.isSameChat) host?.onTurn?.({ getRecord });
    };
    const wiring = { returned: stream, onStart };
    const parent = findParent(token) ?? (ASKS_IN_DIALOG in request ? presumeParent() : undefined);
    const finished = parent
      ? runChildTurn(parent, withoutOwnTools(input), token, wiring)
      : runChart(withoutOwnTools(resumeIfChosen(input)), token, wiring);
    return toChatResult(await finished);
  };
  const result = start();
  // This also counts as handling a rejection, for callers who only read the stream.
  result.then(
    () => stream.close(),
    (error: unknown) => stream.fail(error),
  );
  return { result, stream };
}

/** A handler that offers all of `lm.tools` must not be offered the tool that runs it. */
function withoutOwnTools<Input extends TurnInput>(input: Input): Input {
  const { options, notes = [] } = input;
  const own = options.tools?.filter(isOwnParticipantTool) ?? [];
  if (!own.length) return input;
  const names = own.map(({ name }) => name).join(', ');
  const note = `Tools left out, as they run this extension's own participants: ${names}. To offer one, pass the tool itself.`;
  const tools = options.tools!.filter((tool) => !own.includes(tool));
  return { ...input, options: { ...options, tools }, notes: [...notes, note] };
}
