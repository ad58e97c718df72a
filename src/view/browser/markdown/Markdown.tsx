import { useMemo } from 'preact/hooks';
import './markdown.css';
import { renderMarkdown, StreamRenderer, type Options } from './render';

/** Blocks stand in groups of this many, and the browser skips a group that is out of sight. */
const GROUP = 20;

export function Markdown({ text, ...options }: Options & { text: string }) {
  const stream = useMemo(() => new StreamRenderer(), []);
  return useMemo(() => {
    const chunks = options.growing ? stream.render(text, options) : renderMarkdown(text, options);
    return (
      <div class="markdown">
        {Array.from({ length: Math.ceil(chunks.length / GROUP) }, (_, group) => (
          <div class="group">
            {chunks.slice(group * GROUP, (group + 1) * GROUP).map(({ node }) => node)}
          </div>
        ))}
      </div>
    );
  }, [text, JSON.stringify(options)]);
}
