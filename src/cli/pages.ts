import type { TaskPage } from '../core/message.js';
import type { Task } from '../core/task.js';

const PAGE = 1000;

export async function collectPages(
  read: (page: { limit: number; cursor?: string }) => Promise<TaskPage>,
  limit: number,
): Promise<Task[]> {
  const tasks: Task[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ limit: Math.min(PAGE, limit - tasks.length), cursor });
    tasks.push(...page.tasks);
    cursor = page.next ?? undefined;
  } while (cursor && tasks.length < limit);
  return tasks;
}
