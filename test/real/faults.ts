// What a model's API answers when it fails.
export const fault = (status, type, message, headers = {}) => ({ status, headers, body: { error: { type, message } } });

export const limited = (headers) => fault(429, 'rate_limit_error', 'Slow down', headers);

export const SUBSCRIPTION_LIMITS = {
  codex: fault(429, 'usage_limit_reached', 'The usage limit has been reached'),
  claude: fault(429, 'rate_limit_error', 'This request would exceed your rate limit', {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-reset': String(Math.round(Date.now() / 1000) + 3600),
  }),
};
