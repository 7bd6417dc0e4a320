// What varies from visit to visit, such as a server's clock. judge/pages.test.ts has the real browser.
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { Pages } from '../../src/project/preview/pages.ts';
import { SIZES } from '../../src/project/preview/tour.ts';

/** The clock is in a line of the text and in the first pixel. The heading is in another line, and in the last pixel. */
function visitsAt(time, heading) {
  const picture = new PNG({ width: 200, height: 200 });
  picture.data.fill(255).set([time % 2 ? 0 : 255, 0, 0]);
  picture.data.set([heading === 'calc' ? 0 : 255, 0, 0], picture.data.length - 4);
  const seen = { faults: [], text: `${heading}\nIt is ${time}`, picture: PNG.sync.write(picture).toString('base64') };
  return SIZES.map((size) => ({ page: '/', size, ...seen }));
}

async function compare(heading) {
  const pages = new Pages(['/'], '');
  const news = [];
  for (const [time, side] of ['change', 'base', 'base', 'base', 'change', 'change', 'change'].entries())
    news.push(await pages.take(visitsAt(time, side === 'base' ? 'calc' : heading), side));
  return { news, differs: await pages.differs(), ...(await pages.result())[0] };
}

test('is news only once, and no difference', async () => {
  const { news, ...compared } = await compare('calc');
  expect(news.slice(2, 4)).toEqual([true, false]);
  expect(compared).toMatchObject({ differs: false, hasVaried: true, text: [], looks: [] });
});

test('hides no difference beside it', async () => {
  const steady = { squares: { length: 1 } };
  expect(await compare('Calculator')).toMatchObject({ differs: true, text: { length: 1 }, looks: [steady, steady] });
});

test('a page that is gone is a fault of that page alone', async () => {
  const pages = new Pages(['/', '/about'], '');
  const withAbout = (more) => visitsAt(0, 'calc').flatMap((visit) => [visit, { ...visit, page: '/about', ...more }]);
  await pages.take(withAbout({ failure: 'the server answers with 404' }), 'change');
  await pages.take(withAbout(), 'base');
  expect(await pages.result()).toMatchObject([
    { page: '/', faults: [] },
    { page: '/about', faults: ['it does not load: the server answers with 404'] },
  ]);
});
