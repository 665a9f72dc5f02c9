//! Records the spans and events of the `tracing` crate.

mod fields;
mod task;

use self::fields::{Callsite, Fields};
use self::task::Placement;
use tracing_core::span::{Attributes, Id, Record};
use tracing_core::{Event, Subscriber};
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

/// A `tracing_subscriber` layer that records to etch's sessions.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(etch::Layer::new()).init();
/// ```
///
/// A span lasts from when it is first entered until it closes, whichever threads enter it, and the
/// time between its polls counts as suspended. Its target is its category, and its fields are its
/// values. An event is an instant, and so is a span that is never entered.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Layer;

impl Layer {
    /// It records nothing, and formats no field, while no session is running.
    pub fn new() -> Layer {
        Layer
    }
}

/// Kept with each span whose category was on when it was made.
struct Recorded {
    /// Those that are not yet in the trace.
    fields: Fields,
    /// The nearest ancestor that is recorded.
    parent: Option<Id>,
    /// From the span that was running when this one was made.
    link: u64,
    /// None until it is first entered.
    placement: Option<Placement>,
}

impl<S> tracing_subscriber::Layer<S> for Layer
where
    S: Subscriber + for<'span> LookupSpan<'span>,
{
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let callsite = Callsite::of(attributes.metadata());
        let span = match context.span(id) {
            Some(span) if callsite.is_on() => span,
            _ => return,
        };
        let mut fields = Fields::new(callsite);
        attributes.record(&mut fields);
        let parent = (span.scope().skip(1))
            .find(|ancestor| ancestor.extensions().get::<Recorded>().is_some())
            .map(|ancestor| ancestor.id());
        let link = task::link_out();
        span.extensions_mut().replace(Recorded { fields, parent, link, placement: None });
    }

    fn on_record(&self, id: &Id, values: &Record<'_>, context: Context<'_, S>) {
        let span = match context.span(id) {
            Some(span) if span.extensions().get::<Recorded>().is_some() => span,
            _ => return,
        };
        // A Debug implementation may use the span, so it runs before the span is locked.
        let mut fields = Fields::new(Callsite::of(span.metadata()));
        values.record(&mut fields);
        let mut extensions = span.extensions_mut();
        if let Some(recorded) = extensions.get_mut::<Recorded>() {
            recorded.fields.merge(fields);
        }
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let callsite = Callsite::of(event.metadata());
        if callsite.is_on() {
            let mut fields = Fields::new(callsite);
            event.record(&mut fields);
            fields.record_instant();
        }
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        if let Some(span) = context.span(id) {
            match span.extensions_mut().get_mut::<Recorded>() {
                Some(Recorded { placement: Some(placement), .. }) => task::resume(id, placement),
                Some(Recorded { fields, parent, link, placement }) => {
                    *placement = task::begin(id, parent.as_ref(), *link, fields);
                }
                None => {}
            }
        }
    }

    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        task::suspend(id);
    }

    fn on_close(&self, id: Id, context: Context<'_, S>) {
        match context.span(&id).and_then(|span| span.extensions_mut().remove::<Recorded>()) {
            Some(Recorded { placement: Some(placement), fields, .. }) => {
                task::end(placement, fields)
            }
            Some(Recorded { fields, .. }) => fields.record_instant(),
            None => {}
        }
    }
}
