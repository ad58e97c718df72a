import {
  AssistantMessage,
  Chunk,
  LogicalWrapper,
  PromptElement,
  UserMessage,
  type BasePromptElementProps,
  type PromptPiece,
} from '@vscode/prompt-tsx';
import type * as vscode from 'vscode';
import { withDroppedCalls } from '../record/dropped';
import { readTurnBefore } from '../record/earlierTurns';
import {
  isRequestTurn,
  isResponseTurn,
  getResponseRounds,
  getVisibleText,
} from '../record/history';
import { toValidName, uniqueCallIds } from '../record/names';
import { peekRecordField } from '../record/read';
import type { PromptRound } from '../record/rounds';
import { parseObject } from '../util/json';
import { inAnyCopy } from './copies/inAnyCopy';
import { renderRound } from './renderRound';

type Turn = vscode.ChatRequestTurn | vscode.ChatResponseTurn;

/** The props of {@link HistoryMessages}. */
export interface IHistoryMessagesProps extends BasePromptElementProps {
  /** `context.history`, or a part of it. */
  history: vscode.ChatContext['history'];
  /** Renders a request or a response as messages. Default: its markdown and anchors. */
  renderTurn?: (turn: vscode.ChatRequestTurn | vscode.ChatResponseTurn) => PromptPiece;
  /** Renders responses with their recorded calls and results. No tool is invoked. */
  replayToolCalls?: boolean;
}

/** The props of {@link History}. */
export interface IHistoryProps extends IHistoryMessagesProps {
  /** How many of the last entries get the priority `newer`. Default: 2. */
  n?: number;
  /** The priority of the last `n` entries. */
  newer: number;
  /** The priority of the others. */
  older: number;
  /** Required, so that the two priorities compete with those of this element's siblings. */
  passPriority: true;
}

/**
 * The conversation so far, with the latest messages at a priority of their own.
 *
 * @example
 * <History history={context.history} newer={80} older={0} passPriority />
 */
export class History extends PromptElement<IHistoryProps> {
  render(): PromptPiece {
    const { history, n = 2, newer, older } = this.props;
    const renderTurn = createTurnRenderer(this.props);
    const split = Math.max(0, history.length - n);
    const [before, latest] = [history.slice(0, split), history.slice(split)];
    return (
      <>
        <HistoryMessages history={before} priority={older} renderTurn={renderTurn} />
        <HistoryMessages history={latest} priority={newer} renderTurn={renderTurn} />
      </>
    );
  }
}

/**
 * The conversation so far as user and assistant messages, of which the oldest are pruned first.
 *
 * @example
 * <HistoryMessages history={context.history} priority={10} replayToolCalls />
 */
export class HistoryMessages extends PromptElement<IHistoryMessagesProps> {
  render(): PromptPiece {
    const renderTurn = createTurnRenderer(this.props);
    // Not a PrioritizedList, in which a fragment would lose its priority.
    return inAnyCopy(
      <>
        {this.props.history.map((turn, index, { length }) => (
          <LogicalWrapper priority={index - length}>{renderTurn(turn) ?? undefined}</LogicalWrapper>
        ))}
      </>,
    );
  }
}

function createTurnRenderer(props: IHistoryMessagesProps): (turn: Turn) => PromptPiece {
  if (props.renderTurn) return props.renderTurn;
  const ids = uniqueCallIds();
  const pieces = props.replayToolCalls ? joinPausedTurns(props.history) : undefined;
  return (turn) => {
    const joined = pieces?.get(turn);
    if (joined?.length === 0) return <></>;
    if (isRequestTurn(turn)) return <UserMessage>{turn.prompt}</UserMessage>;
    if (!isResponseTurn(turn)) return <></>;
    if (!props.replayToolCalls) return <AssistantMessage>{getVisibleText(turn)}</AssistantMessage>;

    const rounds = (joined ?? getResponseRounds(turn)).map((round) => ({
      ...round,
      calls: round.calls.map((call) => ({
        ...call,
        // The prefix keeps these apart from the ids in the author's own loop.
        id: ids.claim(`past_${call.id}`),
        name: toValidName(call.name),
        input: JSON.stringify(parseObject(call.input)),
      })),
    }));
    // A Chunk goes whole, so pruning never parts a call from its result.
    return <Chunk>{rounds.flatMap(renderRound)}</Chunk>;
  };
}

/**
 * A turn that paused is rendered whole at its last response, and not at its other entries. Calls
 * that were left waiting have the end that later turns found.
 */
function joinPausedTurns(history: readonly Turn[]): Map<Turn, PromptRound[]> {
  const pieces = new Map<Turn, PromptRound[]>();
  const settled = withDroppedCalls(history);
  for (let end = history.length; end > 0; end--) {
    const last = history[end - 1]!;
    const isResumed = isResponseTurn(last) && peekRecordField(last.result, 'resumed');
    if (!isResumed && last === settled[end - 1]) continue;
    const { start, rounds } = readTurnBefore(settled, end);
    for (const entry of history.slice(start + 1, end)) {
      pieces.set(entry, entry === last ? rounds : []);
    }
    end = start + 1;
  }
  return pieces;
}
