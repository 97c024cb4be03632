// The few SwiftUI declarations that the widget uses, with no behaviour. Type-checking against them on Linux
// catches a view that misuses the model. It does not show that Apple's SDK accepts the code.
@_exported import Foundation

@MainActor @preconcurrency public protocol View {
    associatedtype Body: View
    @ViewBuilder var body: Body { get }
}
extension Never: View { public var body: Never { fatalError() } }
public protocol Primitive: View where Body == Never {}
extension Primitive { public var body: Never { fatalError() } }
public struct Opaque: Primitive {}
extension Optional: View where Wrapped: View { public var body: Never { fatalError() } }

@MainActor @resultBuilder public enum ViewBuilder {
    public static func buildBlock<V: View>(_ content: V) -> V { content }
    public static func buildBlock<each V: View>(_ content: repeat each V) -> Opaque { Opaque() }
    public static func buildIf<V: View>(_ content: V?) -> V? { content }
    public static func buildEither<A: View, B: View>(first: A) -> Either<A, B> { Either() }
    public static func buildEither<A: View, B: View>(second: B) -> Either<A, B> { Either() }
}
public struct Either<A, B>: Primitive {}

@MainActor @preconcurrency public protocol ViewModifier {
    associatedtype Body: View
    typealias Content = Opaque
    @ViewBuilder func body(content: Content) -> Body
}

public enum ColorScheme { case light, dark }
public struct EnvironmentValues { public var colorScheme: ColorScheme }
@propertyWrapper public struct Environment<Value> {
    public init(_ keyPath: KeyPath<EnvironmentValues, Value>) {}
    public var wrappedValue: Value { fatalError() }
}

public enum Alignment { case center, leading, trailing, topLeading }
public enum HorizontalAlignment { case center, leading }
public enum VerticalAlignment { case center, top }
public enum TextAlignment { case trailing }
public struct ContainerBackgroundPlacement {}

public protocol ShapeStyle {}
public struct HierarchicalShapeStyle: ShapeStyle {}
public struct BackgroundStyle: ShapeStyle {}
extension ShapeStyle where Self == HierarchicalShapeStyle { public static var secondary: Self { Self() } }
extension ShapeStyle where Self == BackgroundStyle { public static var background: Self { Self() } }
public struct Color: ShapeStyle {
    public init(red: Double, green: Double, blue: Double) {}
    public static var primary: Color { fatalError() }
    public static var secondary: Color { fatalError() }
}

public struct Font {
    public enum Weight { case regular, semibold, bold }
    public static func system(size: CGFloat, weight: Weight? = nil) -> Font { Font() }
    public func monospacedDigit() -> Font { self }
}

/// Takes only `Text` between its literals, so that no user text can be read as Markdown.
public struct LocalizedStringKey: ExpressibleByStringInterpolation {
    public struct StringInterpolation: StringInterpolationProtocol {
        public init(literalCapacity: Int, interpolationCount: Int) {}
        public mutating func appendLiteral(_ literal: String) {}
        public mutating func appendInterpolation(_ text: Text) {}
    }
    public init(stringLiteral value: String) {}
    public init(stringInterpolation: StringInterpolation) {}
}

public struct Text: Primitive {
    public enum DateStyle { case relative, time, timer }
    public init(verbatim content: String) {}
    public init(_ key: LocalizedStringKey) {}
    public init(_ date: Date, style: DateStyle) {}
}
public struct Image: Primitive { public init(systemName: String) {} }
public struct Capsule: Primitive { public init() {} }
public struct Spacer: Primitive { public init(minLength: CGFloat? = nil) {} }
public struct Link<V: View>: Primitive { public init(destination: URL, @ViewBuilder label: () -> V) {} }
public struct VStack<V: View>: Primitive {
    public init(
        alignment: HorizontalAlignment = .center, spacing: CGFloat? = nil, @ViewBuilder content: () -> V
    ) {}
}
public struct HStack<V: View>: Primitive {
    public init(
        alignment: VerticalAlignment = .center, spacing: CGFloat? = nil, @ViewBuilder content: () -> V
    ) {}
}
public struct GridItem {
    public enum Size { case flexible(minimum: CGFloat = 10) }
    public init(_ size: Size, spacing: CGFloat? = nil) {}
}
public struct LazyVGrid<V: View>: Primitive {
    public init(columns: [GridItem], spacing: CGFloat? = nil, @ViewBuilder content: () -> V) {}
}
public struct ForEach<Data: RandomAccessCollection, ID: Hashable, V: View>: Primitive {
    public init(
        _ data: Data, id: KeyPath<Data.Element, ID>, @ViewBuilder content: @escaping (Data.Element) -> V
    ) {}
}
public struct GeometryProxy { public var size: CGSize }
public struct GeometryReader<V: View>: Primitive {
    public init(@ViewBuilder content: @escaping (GeometryProxy) -> V) {}
}

extension View {
    public func containerBackground(_ style: some ShapeStyle, for container: ContainerBackgroundPlacement)
        -> some View
    { self }
    public func font(_ font: Font?) -> some View { self }
    public func foregroundStyle(_ style: some ShapeStyle) -> some View { self }
    public func frame(width: CGFloat? = nil, height: CGFloat? = nil, alignment: Alignment = .center)
        -> some View
    { self }
    public func frame(maxWidth: CGFloat?, maxHeight: CGFloat?, alignment: Alignment) -> some View { self }
    public func layoutPriority(_ value: Double) -> some View { self }
    public func lineLimit(_ number: Int?) -> some View { self }
    public func minimumScaleFactor(_ factor: CGFloat) -> some View { self }
    public func modifier(_ modifier: some ViewModifier) -> some View { self }
    public func multilineTextAlignment(_ alignment: TextAlignment) -> some View { self }
    public func opacity(_ opacity: Double) -> some View { self }
}
