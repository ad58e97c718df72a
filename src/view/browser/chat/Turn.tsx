import { Component, createRef } from 'preact';
import type { TurnData } from '../../protocol';
import { listApprovals } from './Card';
import { Question } from './Question';
import { Response } from './Response';

interface Props {
  turn: TurnData;
  isLast: boolean;
  isRecent: boolean;
}

interface State {
  isDrawn: boolean;
}

/**
 * A long chat opens fast, as an earlier turn is only its question until it comes near the screen. A
 * screen reader still finds each question as a heading.
 */
export class Turn extends Component<Props, State> {
  state = { isDrawn: this.props.isRecent };
  private readonly element = createRef<HTMLElement>();

  componentDidMount() {
    this.element.current!.addEventListener('contentvisibilityautostatechange', (event) => {
      if (!(event as ContentVisibilityAutoStateChangeEvent).skipped) {
        this.setState({ isDrawn: true });
      }
    });
  }

  shouldComponentUpdate(props: Props, { isDrawn }: State) {
    const { turn, isLast, isRecent } = this.props;
    return (
      props.turn !== turn ||
      props.isLast !== isLast ||
      props.isRecent !== isRecent ||
      isDrawn !== this.state.isDrawn
    );
  }

  static getDerivedStateFromProps({ isRecent }: Props) {
    return isRecent ? { isDrawn: true } : null;
  }

  render({ turn, isLast }: Props, { isDrawn }: State) {
    // A screen reader may leave out what is busy, and an approval must be read.
    const isBusy = turn.status === 'running' && !listApprovals(turn).length;
    return (
      <article class="turn" ref={this.element} aria-busy={isBusy}>
        <Question turn={turn} />
        {isDrawn ? <Response turn={turn} isLast={isLast} /> : <div class="undrawn" />}
      </article>
    );
  }
}
