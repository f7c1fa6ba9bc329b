import type { TaskPage } from '../model/message.js';
import type { Task } from '../model/task.js';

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
