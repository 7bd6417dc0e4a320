export async function report(): Promise<number> {
  throw new Error('report is not built yet');
}
