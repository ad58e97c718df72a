import { useMemo } from 'preact/hooks';
import type { MarkdownBlock } from '../protocol';
import { copy, useSetup } from './controls';
import { renderMarkdown, StreamRenderer } from './renderMarkdown';

/** Blocks stand in groups of this many, and the browser skips a group that is out of sight. */
const GROUP = 20;

type Props = Omit<MarkdownBlock, 'kind'> & {
  /** Set while text may be added at the end. */
  growing?: boolean;
  onLink(href: string): void;
};

export function Markdown({ text, trust, icons, growing, onLink }: Props) {
  const { strings } = useSetup();
  const stream = useMemo(() => new StreamRenderer(), []);
  const chunks = useMemo(() => {
    const options = { trust, icons, copyLabel: strings.copyCode };
    return growing ? stream.render(text, options) : renderMarkdown(text, options);
  }, [text, growing]);

  function onClick(event: MouseEvent) {
    const target = (event.target as Element).closest<HTMLElement>('[data-href], [data-copy]');
    if (!target) return;
    event.preventDefault();
    // Otherwise VS Code's own listener follows the link too.
    event.stopPropagation();
    if (target.dataset.href) onLink(target.dataset.href);
    else void copy(target.nextElementSibling!.textContent, target, strings.copied);
  }

  return (
    <div class="markdown" onClick={onClick}>
      {Array.from({ length: Math.ceil(chunks.length / GROUP) }, (_, group) => (
        <div class="group">
          {chunks.slice(group * GROUP, (group + 1) * GROUP).map(({ html }) => (
            <div dangerouslySetInnerHTML={{ __html: html }} />
          ))}
        </div>
      ))}
    </div>
  );
}
