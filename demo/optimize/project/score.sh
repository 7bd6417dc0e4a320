#!/usr/bin/env bash
exec node bench.js
