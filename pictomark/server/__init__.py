"""All that `pictomark serve` answers and sends: the API, the console, LTI, Open edX, webhooks."""
