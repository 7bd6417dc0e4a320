export async function status(): Promise<number> {
  throw new Error('status is not built yet');
}
