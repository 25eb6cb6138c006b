"""Mail that arrives: replies, bounces and complaints. `receiving.receive` is the one way in."""
