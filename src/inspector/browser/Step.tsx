import type { StoredImage } from '../../record/format';
import { duration, facts, number, preview } from '../format';
import type { Field, Link, PageMessage, PageRequest, PageTurn } from '../protocol';
import { hasStopped, useJson } from './data';

const TONES = Object.entries({
  good: /(^|: )(ok|answered|allowed)$/,
  bad: /(^|: )(failed|error|timeout|invalid|unavailable)$/,
  info: /(^|: )(running|pending|sub-agent|summary|resumed|continued|model)$/,
});
/** The kinds of messages, in the order of their hues. */
const KINDS = 'attachment tools question guidance round history summary prompt'.split(' ');
const colourOf = (kind: string) => ({ '--kind': `hsl(${38 + 44 * KINDS.indexOf(kind)} 60% 52%)` });

export const Badge = ({ mark, tone }: { mark: string; tone?: string }) => (
  <span class={`badge ${tone ?? TONES.find(([, words]) => words.test(mark))?.[0] ?? ''}`}>
    {mark}
  </span>
);

export const Links = ({ links }: { links: Link[] }) =>
  links.map(({ text, turn, step = -1 }) => (
    <p>{turn ? <a href={`#turn=${turn}&step=${step + 1}`}>{preview(text)}</a> : text}</p>
  ));

/** Each line is a node of its own, so that a selection stays while the text grows. */
const Fields = ({ fields = [] }: { fields?: Field[] }) =>
  fields.map(([heading, text]) => [<h4>{heading}</h4>, <pre>{text.split(/^/m)}</pre>]);

const Images = ({ images = [] }: { images?: StoredImage[] }) =>
  images.map(({ mimeType, data }) => (
    <img alt="A damaged image" src={`data:${mimeType};base64,${data}`} />
  ));

export function Step({ turn, index }: { turn: PageTurn; index: number }) {
  const step = turn.steps[index]!;
  const calls = step.calls?.map((one) => turn.calls[one]!);
  return (
    <>
      <h2>
        {step.state} <span class="muted">{duration(step.ms)}</span>
      </h2>
      <p class="muted">
        Step {index + 1}, {step.reason}.
      </p>
      {step.faults.map(({ step: at, kind, model, message, sequel }) => (
        <section class="fault">
          <Badge mark={kind} tone="bad" /> {facts(model, at !== index && `in step ${at + 1}`)}
          <pre>{message}</pre>
          <p class="muted">{sequel}</p>
        </section>
      ))}
      <Links links={step.links} />
      {step.notes?.map((note) => (
        <p>{note}</p>
      ))}
      <Fields fields={step.fields} />
      {calls?.map(({ id, name, marks, ms, inner, fields, images }) => (
        <section class="call">
          <h3>
            {name} {marks.map((mark) => [<Badge mark={mark} />, ' '])}
            <span class="muted">{facts(id, duration(ms))}</span>
          </h3>
          {inner && <Links links={[inner]} />}
          <Fields fields={fields} />
          <Images images={images} />
        </section>
      ))}
      <Fields fields={step.details} />
      {step.request !== undefined && <Request path={`turns/${turn.id}/${step.request}`} />}
    </>
  );
}

function Request({ path }: { path: string }) {
  const request = useJson<PageRequest>(path);
  if (!request && hasStopped) return <p>It was not loaded before the extension stopped.</p>;
  if (!request) return <p aria-busy>Counting tokens…</p>;

  const { window, messages } = request;
  const sum = (some: PageMessage[]): number => some.reduce((all, { tokens }) => all + tokens, 0);
  const percent = (some: PageMessage[]): string => `${((100 * sum(some)) / window).toFixed(1)}%`;
  const kinds = [...Map.groupBy(messages, ({ kind }) => kind)];
  return (
    <>
      <h3>Messages as sent</h3>
      <p>
        <b>{number(sum(messages))}</b> of {number(window)} tokens ({percent(messages)}) ·{' '}
        {request.facts}
      </p>
      <div class="window">
        {kinds.map(([kind, some]) => (
          <i style={{ ...colourOf(kind), width: percent(some) }} />
        ))}
      </div>
      <p class="legend">
        {kinds.map(([kind, some]) => (
          <span style={colourOf(kind)}>
            {kind} {facts(number(sum(some)), percent(some))}
          </span>
        ))}
      </p>
      {request.notes.map((note) => (
        <p>{note}</p>
      ))}
      {request.cuts.map((cut) => (
        <p class="warning">{cut}</p>
      ))}
      {request.hasTracer && (
        <details class="tracer">
          <summary>The participant's element in prompt-tsx's tracer</summary>
          <iframe title="prompt-tsx tracer" loading="lazy" src={`${path}/`} />
        </details>
      )}
      {messages.map(({ role, kind, label, tokens, texts, images, amount }, index) => (
        <details
          class="message"
          style={colourOf(kind)}
          open={index >= messages.length - 3 || images.length > 0}
        >
          <summary title={label}>
            <b>{role}</b>
            <span class="muted">{kind}</span>
            <span class="gist">{preview(texts.join(' '))}</span>
            {amount && <Badge mark={amount} />}
            <span class="time">{number(tokens)}</span>
          </summary>
          {texts.map((text) => (
            <pre>{text}</pre>
          ))}
          <Images images={images} />
        </details>
      ))}
    </>
  );
}
