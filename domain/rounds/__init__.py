"""One round played for money: its stream, betting and acting, replay, and corrections."""
