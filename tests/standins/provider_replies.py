"""Successful replies in each provider's format."""


def chat(text, model, read, written, *, ending="stop"):
    message = {"role": "assistant", "content": text, "refusal": None}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1_798_000_000,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": ending, "logprobs": None}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }


def responses(text, model, read, written):
    search = {"type": "search", "query": "prior work"}
    part = {"type": "output_text", "text": text, "annotations": []}
    done = {"status": "completed"}
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1_798_000_000,
        "status": "completed",
        "error": None,
        "model": model,
        "output": [
            {"id": "ws_1", "type": "web_search_call", "action": search, **done},
            {"id": "msg_1", "type": "message", "role": "assistant", "content": [part], **done},
        ],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [{"type": "web_search"}],
        "usage": {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read + written,
        },
    }


def anthropic(text, model, read, written, *, ending="end_turn"):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": text}],
        "stop_reason": ending,
        "stop_sequence": None,
        "usage": {"input_tokens": read, "output_tokens": written},
    }


def gemini(text, model, read, written, *, ending="STOP"):
    content = {"role": "model", "parts": [{"text": text}]}
    return {
        "candidates": [{"content": content, "finishReason": ending, "index": 0}],
        "modelVersion": model,
        "usageMetadata": {
            "promptTokenCount": read,
            "candidatesTokenCount": written,
            "totalTokenCount": read + written,
        },
    }
